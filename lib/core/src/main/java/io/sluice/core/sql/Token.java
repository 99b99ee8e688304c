package io.sluice.core.sql;

/**
 * One token of SQL.
 *
 * @param source the text as written
 * @param value the text without its quotes and escapes
 * @param spaced whether white space or a comment came before it
 */
public record Token(Kind kind, String source, String value, boolean spaced) {
    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL
    }

    /** Whether this is the given symbol or, in any letter case, keyword. */
    public boolean is(String text) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && source.equalsIgnoreCase(text);
    }

    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    /** 1 for an opening bracket, -1 for a closing one, else 0. */
    public int nesting() {
        return is("(") || is("[") ? 1 : is(")") || is("]") ? -1 : 0;
    }
}
