package io.sluice.analysis.query;

/**
 * One argument of a view. The same list declares the view's parameters, checks a call and fills the help view.
 *
 * @param otherwise what holds if it is left out; empty for nothing
 */
public record Argument(String name, Kind kind, boolean required, String otherwise, String help) {
    /** Only a required argument can be an array. All else travels as text, which the engine cannot wrap or round. */
    public enum Kind {
        TEXT,
        ARRAY,
        /** SQL expressions in one text, with commas between. */
        EXPRESSIONS
    }

    static Argument required(String name, String help) {
        return new Argument(name, Kind.TEXT, true, "", help);
    }

    static Argument optional(String name, String otherwise, String help) {
        return new Argument(name, Kind.TEXT, false, otherwise, help);
    }

    static Argument expressions(String name, String help) {
        return new Argument(name, Kind.EXPRESSIONS, false, "", help);
    }
}
