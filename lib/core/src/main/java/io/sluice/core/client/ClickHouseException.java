package io.sluice.core.client;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An error that the engine itself reported. */
public final class ClickHouseException extends HttpException {
    public static final int QUERY_ID_IN_USE = 216;

    private static final long serialVersionUID = 1;
    private static final Pattern CODE = Pattern.compile("Code: (\\d+)\\. (?:DB::\\w*Exception: )?");
    private static final Pattern VERSION = Pattern.compile(" \\(version [^\\n]*$");
    private static final Set<Integer> BAD_LOGIN = Set.of(192, 193, 194, 516, 700);
    private static final int ACCESS_DENIED = 497;

    private final int code;

    private ClickHouseException(int code, String message) {
        super(BAD_LOGIN.contains(code) ? UNAUTHORIZED : code == ACCESS_DENIED ? FORBIDDEN : BAD_REQUEST, message);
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
        return Optional.of(new ClickHouseException(code, message));
    }

    public int code() {
        return code;
    }
}
