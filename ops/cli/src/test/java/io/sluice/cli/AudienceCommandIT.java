package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.command.ConnectionOptions;
import io.sluice.core.fixture.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tags through Spark, and audiences on the command line. */
class AudienceCommandIT {
    @TempDir
    Path directory;

    @Test
    void wideAndLongProfilesBecomeTagsAndAudiences() throws IOException {
        try (Cluster cluster = new Cluster(2)) {
            Map<String, String> environment = ConnectionOptions.environment(cluster.entry());
            Function<String, Exit> audience = line -> Exit.sluice(environment, ("audience|" + line).split("\\|"));
            Path wide = parquet(
                    cluster,
                    "wide",
                    "SELECT number + 18446744073709550000 AS User_ID, number % 50 AS age, number % 2 = 0 ? true : false AS paid, toDate32('2026-01-01') + number % 10 AS joined, [concat('b', toString(number % 3)), 'b0'] AS brands FROM numbers(1000)");
            Path pairs = parquet(
                    cluster,
                    "long",
                    "SELECT toString(number % 100 + 18446744073709550000) AS uid, ['likes', 'owns'][1 + number % 3 % 2] AS tag, toString(intDiv(number, 100)) AS value FROM numbers(300)");

            assertThat(audience.apply("size|x").failed()).contains("run `sluice audience init`");
            audience.apply("init|--id-type=UInt64|--cluster=sandbox").succeeded();
            assertThat(audience.apply("tags|--id-column=user_id|" + wide).succeeded())
                    .contains("age, paid, joined, brands for 1,000 users, 1,000 of them new");
            assertThat(audience.apply("tags|--id-column=uid|--tag-column=tag|" + pairs)
                            .succeeded())
                    .contains("likes, owns for 100 users, 0 of them new");

            assertThat(audience.apply("save|young|--where=age < 10 AND paid AND joined >= '2026-01-03'")
                            .succeeded())
                    .contains("80 users");
            assertThat(audience.apply("size|NOT owns = '0'").succeeded()).isEqualTo("967");
            assertThat(audience.apply("breakdown|age < 3|--by=brands|--json").succeeded())
                    .startsWith("[{\"value\":\"b0\",\"users\":60}");
            Path ids = Files.writeString(
                    directory.resolve("ids.csv"),
                    "\uFEFFExport\r\n\r\nname;ID\r\na;18446744073709550002\r\nb;7\r\n;\r\n");
            assertThat(audience.apply("save|listed|--file=" + ids).failed()).contains("line 1", "--column");
            assertThat(audience.apply("save|listed|--file=" + ids + "|--column=id")
                            .succeeded())
                    .contains("2 users");
            assertThat(audience.apply("export|listed AND NOT young").succeeded())
                    .isEqualTo("7");
            assertThat(audience.apply("overlap|young|listed|--json").succeeded())
                    .contains("\"shared_users\":1");
            assertThat(audience.apply("contains|listed|8").succeeded()).isEqualTo("false");
        }
    }

    private Path parquet(Cluster cluster, String name, String query) {
        Path file = directory.resolve(name + ".parquet");
        cluster.entry().read(query, "Parquet", in -> Files.copy(in, file));
        return file;
    }
}
