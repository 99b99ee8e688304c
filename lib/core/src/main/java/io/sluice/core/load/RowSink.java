package io.sluice.core.load;

/** Where a task's source puts its rows. */
public interface RowSink {
    ColumnInputs inputs();

    /** About how many rows there will be, from a source that knows. */
    default void expect(long rows) {}

    /** To be called once every vector has the values of this many more rows. */
    void rowsAdded(int count);
}
