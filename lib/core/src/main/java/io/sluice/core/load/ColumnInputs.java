package io.sluice.core.load;

import io.sluice.core.SluiceException;
import io.sluice.core.plan.ColumnNames;
import io.sluice.core.plan.LoadPlan;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.type.Column;
import io.sluice.core.value.ValueException;
import io.sluice.core.value.ValueWriter;
import io.sluice.core.vector.Block;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/** Where a source puts its values: a writer for each column that an INSERT may name, and errors that name the column. */
public final class ColumnInputs {
    /** Appends what stands in a column that the input leaves out. */
    public interface Filler {
        void fill(int column, ValueWriter writer);
    }

    private static final Filler PLACEHOLDER = (column, writer) -> writer.addOmitted();

    private final Block block;
    private final Filler filler;
    private final ValueWriter[] writers;
    private final boolean[] hasDefault;

    /** For each column, the rows that only hold a placeholder for what the server will compute. */
    private final BitSet[] omitted;

    private final ColumnMatcher matcher;

    public ColumnInputs(LoadPlan plan) {
        this(plan.rules().columns(), plan.rules().inputs(), plan.names(), plan.serverZone(), PLACEHOLDER);
    }

    /** For rows that go to no table. The input's further columns are left out. */
    public ColumnInputs(List<Column> columns) {
        this(
                columns.stream()
                        .map(column -> new ColumnDefinition(
                                column.name(), column.type().name(), "", "", "", false))
                        .toList(),
                columns,
                new ColumnNames(Map.of(), List.of(), true),
                "UTC",
                PLACEHOLDER);
    }

    /** @param held those of the table's columns that are insertable */
    public ColumnInputs(
            List<ColumnDefinition> table, List<Column> held, ColumnNames names, String zone, Filler filler) {
        this.filler = filler;
        List<ColumnDefinition> definitions =
                table.stream().filter(ColumnDefinition::isInsertable).toList();
        this.block = Block.empty(held);
        this.writers = new ValueWriter[definitions.size()];
        this.hasDefault = new boolean[writers.length];
        this.omitted = new BitSet[writers.length];
        for (int i = 0; i < writers.length; i++) {
            int index = i;
            writers[i] = ValueWriter.of(column(i).type(), block.vectors().get(i), zone);
            omitted[i] = new BitSet();
            hasDefault[i] = !definitions.get(i).defaultKind().isEmpty();
            if (hasDefault[i]) {
                writers[i].onNull(() -> omit(index));
            }
        }
        this.matcher = new ColumnMatcher(table, names);
    }

    public Block block() {
        return block;
    }

    public int count() {
        return writers.length;
    }

    public Column column(int index) {
        return block.columns().get(index);
    }

    public ColumnMatcher matcher() {
        return matcher;
    }

    public ValueWriter writer(int index) {
        return writers[index];
    }

    /** Appends the value of a column that the input leaves out. */
    public void omit(int index) {
        omitted[index].set(block.vectors().get(index).size());
        filler.fill(index, writers[index]);
    }

    /** A field that is there but empty: the column's DEFAULT, or else NULL where that is possible, or the empty text. */
    public void addEmpty(int index) {
        if (hasDefault[index]) {
            omit(index);
        } else if (column(index).type().isNullable()) {
            writers[index].addNull();
        } else {
            writers[index].addText("");
        }
    }

    public SluiceException failure(int index, ValueException cause) {
        return new SluiceException("column " + column(index).name() + ": " + cause.getMessage(), cause);
    }

    BitSet omitted(String column) {
        return omitted[block.indexOf(column)];
    }

    public void clear() {
        block.clear();
        Arrays.stream(omitted).forEach(BitSet::clear);
    }
}
