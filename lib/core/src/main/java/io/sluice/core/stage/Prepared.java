package io.sluice.core.stage;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import java.util.List;

/** @param share a digest of the {@link Share} that the outputs were made from */
public record Prepared(String share, List<Output> outputs) {
    /**
     * Finished parts for one table: the load's own, or a view's target.
     *
     * @param stage the start of the name of the scratch table that holds the parts, unless they are directories
     * @param directory the table's directory, if the parts lie in its {@code detached}
     * @param replaced the partitions whose old rows go
     */
    public record Output(Target target, String stage, String directory, List<Piece> pieces, List<String> replaced) {}

    /** @param name an upload's token if the part is a directory */
    public record Piece(String name, String partitionId, String uuid) {}

    /** A table as it was when the parts were made for it. */
    public record Target(TableName name, String uuid, String structure, boolean replicated) {
        public static Target of(TableDefinition table) {
            return new Target(
                    table.name(),
                    table.uuid(),
                    table.structure(),
                    table.clause().isReplicated());
        }

        /** Past the commit point only a change that would garble the parts is a reason to stop. */
        void check(ClickHouse node) {
            if (!of(TableDefinition.read(node, name)).equals(this)) {
                throw NodeLoad.conflict(
                        name + " was replaced, or its columns were changed, after the load committed; undo that first");
            }
        }
    }
}
