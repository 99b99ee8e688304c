package io.sluice.rebalance.plan;

import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/**
 * The plan's file. Shards are counted from 1.
 *
 * @param cv of the bytes per shard
 * @param spread the mean CV of the single partitions that move whole
 * @param leastBytes that any plan must move to reach the goal
 */
public record Plan(
        int format,
        Goal goal,
        String cluster,
        String planner,
        Change cv,
        Change spread,
        long movedBytes,
        long leastBytes,
        List<Share> shards,
        List<Table> tables,
        List<String> notes,
        List<Step> moves) {
    static final int FORMAT = 1;

    public record Change(double before, double after) {}

    /**
     * @param nodes the identities of its replicas that were up
     * @param neededBytes of free disk while the plan runs
     */
    public record Share(
            int shard, int weight, List<String> nodes, long bytesBefore, long bytesAfter, long neededBytes) {}

    /** @param key by which its parts are split; empty if they move whole */
    public record Table(String name, String key) {}

    /**
     * @param to {@link #BY_KEY} for parts that are split
     * @param bytes that leave the shard; an estimate for a split
     */
    public record Step(String table, String partition, List<String> parts, int from, int to, long bytes) {
        public static final int BY_KEY = 0;
    }

    private record Version(int format) {}

    public static Plan read(Path file) {
        try {
            String text = Files.readString(file).replaceFirst("^\uFEFF", "");
            int format = Json.read(text, Version.class).format();
            if (format > FORMAT) {
                throw new SluiceException("it has format " + format + ", which needs a later version of Sluice");
            }
            return Json.readStrictly(text, Plan.class);
        } catch (NoSuchFileException e) {
            throw new SluiceException("there is no file " + file, e);
        } catch (IOException e) {
            throw new SluiceException("cannot read " + file + " as UTF-8 text: " + e, e);
        } catch (SluiceException e) {
            throw new SluiceException(file + " is not a plan that this version can apply: " + e.getMessage(), e);
        }
    }

    public void write(Path file) {
        try {
            Files.writeString(file, Json.pretty(this) + "\n");
        } catch (IOException e) {
            throw new SluiceException("cannot write " + file + ": " + e, e);
        }
    }
}
