package io.sluice.receive;

import io.sluice.core.Version;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.protocol.Inspection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Whether this process sees the node's disks, and as their owner. */
final class SelfInspection {
    private SelfInspection() {}

    static Inspection of(ClickHouse node, Ledger ledger, Limits limits) {
        List<String> faults = new ArrayList<>();
        for (String disk : node.values("SELECT path FROM system.disks WHERE type = 'Local' AND NOT is_read_only")) {
            try {
                Path directory = Path.of(disk);
                if (!Files.getOwner(directory).equals(ledger.user())) {
                    faults.add("it runs as %s, and %s belongs to %s; run it as that user"
                            .formatted(ledger.user(), disk, Files.getOwner(directory)));
                } else if (!Files.isWritable(directory)) {
                    faults.add("it cannot write to " + disk
                            + "; mount that read-write, or add it to the unit's ReadWritePaths");
                } else if (Files.getFileStore(directory).getUsableSpace() < limits.minFreeBytes()) {
                    faults.add(disk + " has less room than its --min-free, so uploads wait; free some");
                }
            } catch (IOException e) {
                faults.add("it does not see " + disk + "; give it the node's files at the node's own paths");
            }
        }
        return new Inspection(Version.CURRENT, node.identity(), "", faults);
    }
}
