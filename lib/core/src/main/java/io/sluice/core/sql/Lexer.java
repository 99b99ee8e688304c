package io.sluice.core.sql;

import static java.util.Objects.requireNonNull;

import io.sluice.core.SluiceException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cuts SQL into tokens the way ClickHouse does, dropping comments. */
final class Lexer {
    private static final List<String> LONG_SYMBOLS = List.of("<=>", "<=", ">=", "!=", "<>", "==", "->", "||", "::");
    private static final Pattern HEREDOC = Pattern.compile("\\$\\w*\\$");
    private static final Pattern NUMBER = Pattern.compile("\\d[\\w.]*+(?:(?<=[eE])[+-]\\d+)?");
    private static final Pattern WORD = Pattern.compile("[A-Za-z_][\\w$]*");

    private final String sql;
    private final List<Token> tokens = new ArrayList<>();
    private int at;
    private boolean spaced;

    private Lexer(String sql) {
        this.sql = sql;
    }

    static List<Token> tokens(String sql) {
        Lexer lexer = new Lexer(sql);
        while (lexer.at < sql.length()) {
            lexer.next();
        }
        return lexer.tokens;
    }

    private void next() {
        char c = sql.charAt(at);
        if (Character.isWhitespace(c) || Character.isSpaceChar(c)) {
            skipTo(at + 1);
        } else if (Stream.of("--", "//", "# ", "#!").anyMatch(start -> sql.startsWith(start, at))) {
            int end = sql.indexOf('\n', at);
            skipTo(end < 0 ? sql.length() : end);
        } else if (sql.startsWith("/*", at)) {
            blockComment();
        } else if (c == '\'' || c == '`' || c == '"') {
            quoted(c);
        } else if (c == '$' && match(HEREDOC) != null) {
            String tag = requireNonNull(match(HEREDOC));
            int end = sql.indexOf(tag, at + tag.length());
            if (end < 0) {
                throw unclosed(tag);
            }
            add(Token.Kind.STRING, end + tag.length(), sql.substring(at + tag.length(), end));
        } else if (!plain(Token.Kind.WORD, match(WORD)) && !plain(Token.Kind.NUMBER, match(NUMBER))) {
            String symbol = LONG_SYMBOLS.stream()
                    .filter(text -> sql.startsWith(text, at))
                    .findFirst()
                    .orElseGet(() -> Character.toString(sql.codePointAt(at)));
            add(Token.Kind.SYMBOL, at + symbol.length(), symbol);
        }
    }

    private void blockComment() {
        int depth = 0;
        int end = at;
        do {
            if (end >= sql.length()) {
                throw unclosed("/*");
            }
            int step = sql.startsWith("/*", end) ? 1 : sql.startsWith("*/", end) ? -1 : 0;
            depth += step;
            end += step == 0 ? 1 : 2;
        } while (depth > 0);
        skipTo(end);
    }

    private void quoted(char mark) {
        StringBuilder value = new StringBuilder();
        int end = at + 1;
        while (end < sql.length()) {
            char c = sql.charAt(end++);
            boolean more = end < sql.length();
            if (c == '\\' && more) {
                value.append(Sql.unescape(sql.charAt(end++)));
            } else if (c != mark) {
                value.append(c);
            } else if (more && sql.charAt(end) == mark) {
                value.append(sql.charAt(end++));
            } else {
                add(mark == '\'' ? Token.Kind.STRING : Token.Kind.QUOTED_NAME, end, value.toString());
                return;
            }
        }
        throw unclosed(String.valueOf(mark));
    }

    private @Nullable String match(Pattern pattern) {
        Matcher matcher = pattern.matcher(sql).region(at, sql.length());
        return matcher.lookingAt() ? matcher.group() : null;
    }

    private boolean plain(Token.Kind kind, @Nullable String text) {
        if (text != null) {
            add(kind, at + text.length(), text);
        }
        return text != null;
    }

    private void add(Token.Kind kind, int end, String value) {
        tokens.add(new Token(kind, sql.substring(at, end), value, spaced));
        at = end;
        spaced = false;
    }

    private void skipTo(int end) {
        at = end;
        spaced = true;
    }

    private SluiceException unclosed(String mark) {
        return new SluiceException(mark + " is never closed in: " + sql.substring(at, Math.min(sql.length(), at + 80)));
    }
}
