package io.sluice.core.client;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An error that the engine itself reported. */
public final class ClickHouseException extends HttpException {

    private static final long serialVersionUID = 1;
    private static final Pattern CODE =
            Pattern.compile("Code: (\\d+)(?:\\. (?:DB::\\w*Exception: )?|, e\\.code\\(\\) = \\d+, )");
    private static final Pattern VERSION = Pattern.compile(" \\(version [^\\n]*$");
    private static final Set<Integer> BAD_LOGIN = Set.of(192, 193, 194, 516, 700);
    private static final int ACCESS_DENIED = 497;

    /** Too many queries, a query id in use, no disk space, too many parts. */
    private static final Set<Integer> WORTH_WAITING = Set.of(202, 216, 243, 252);

    /** Network errors, no memory, a read-only replica, an unknown outcome, a shutdown, a Keeper error. */
    private static final Set<Integer> PASSING = Set.of(209, 210, 241, 242, 319, 236, 999);

    private final int code;

    private ClickHouseException(int code, String message) {
        super(
                BAD_LOGIN.contains(code)
                        ? UNAUTHORIZED
                        : code == ACCESS_DENIED
                                ? FORBIDDEN
                                : WORTH_WAITING.contains(code)
                                        ? BUSY
                                        : PASSING.contains(code) ? UNAVAILABLE : BAD_REQUEST,
                message);
        this.code = code;
    }

    /** The error in a response's text, if there is one. */
    static Optional<ClickHouseException> find(String text, String url, Credentials account) {
        Matcher matcher = CODE.matcher(text);
        if (!matcher.find()) {
            return Optional.empty();
        }
        int code = Integer.parseInt(matcher.group(1));
        String message = BAD_LOGIN.contains(code)
                ? "ClickHouse at " + url + " refused the user '" + account.user() + "' or its password"
                : VERSION.matcher(text.substring(matcher.end()).strip()).replaceFirst("");
        // The engine does not say whose connection it was.
        return Optional.of(new ClickHouseException(
                code,
                message.equals("Connection refused")
                        ? "ClickHouse at " + url
                                + " was refused a connection; if the statement reads one of Sluice's views, start `sluice offload` beside it"
                        : message));
    }

    public int code() {
        return code;
    }
}
