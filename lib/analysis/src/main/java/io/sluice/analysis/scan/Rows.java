package io.sluice.analysis.scan;

/** What a scan reads. Only kept rows may be asked about. */
public interface Rows {
    Timeline timeline();

    /** The rows that pass the filter. */
    long[] kept();

    /** The kept rows that meet a condition, which each {@link Analysis} numbers in its own way. */
    long[] meeting(int condition);

    default Keys keys() {
        return Keys.NONE;
    }

    /** The property that a funnel holds constant. */
    default Keys held() {
        return Keys.NONE;
    }

    /** What a trend sums; NaN for NULL. */
    default double value(int row) {
        return Double.NaN;
    }

    /** The id of the row's user, as RowBinary. */
    default byte[] user(int row) {
        return new byte[0];
    }
}
