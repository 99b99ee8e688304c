package io.sluice.core.load;

import io.sluice.core.SluiceException;
import io.sluice.core.type.Column;
import io.sluice.core.value.ValueException;
import io.sluice.core.value.ValueWriter;
import io.sluice.core.vector.Block;

/** Where a source puts its values: a writer for each of the table's columns, and errors that name the column. */
public final class ColumnInputs {
    private final LoadPlan plan;
    private final ValueWriter[] writers;
    private final boolean[] hasDefault;
    private final ColumnMatcher matcher;

    public ColumnInputs(LoadPlan plan, Block block) {
        this.plan = plan;
        this.writers = new ValueWriter[plan.columns().size()];
        this.hasDefault = new boolean[writers.length];
        for (int i = 0; i < writers.length; i++) {
            writers[i] = ValueWriter.of(column(i).type(), block.vectors().get(i), plan.serverZone());
            hasDefault[i] = plan.computedDefaults().contains(column(i).name());
        }
        this.matcher =
                new ColumnMatcher(plan.columns().stream().map(Column::name).toList());
    }

    public int count() {
        return writers.length;
    }

    public Column column(int index) {
        return plan.columns().get(index);
    }

    public ColumnMatcher matcher() {
        return matcher;
    }

    public ValueWriter writer(int index) {
        return writers[index];
    }

    /** Appends the value of a column that the input leaves out. */
    public void omit(int index) {
        checkOmittable(index);
        writers[index].addOmitted();
    }

    public void checkOmittable(int index) {
        if (hasDefault[index]) {
            throw new SluiceException("column " + column(index).name()
                    + ": the input has no value, and the loader does not compute a DEFAULT yet");
        }
    }

    /** A field that is there but empty. It is NULL where that is possible, and else the empty text. */
    public void addEmpty(int index) {
        checkOmittable(index);
        if (column(index).type().isNullable()) {
            writers[index].addNull();
        } else {
            writers[index].addText("");
        }
    }

    public SluiceException failure(int index, ValueException cause) {
        return new SluiceException("column " + column(index).name() + ": " + cause.getMessage(), cause);
    }
}
