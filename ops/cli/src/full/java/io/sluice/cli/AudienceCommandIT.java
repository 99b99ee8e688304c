package io.sluice.cli;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.command.ConnectionOptions;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.sql.TableName;
import io.sluice.doris.Doris;
import io.sluice.doris.model.TagTables;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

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
            Path whole = parquet(
                    cluster, "whole", "SELECT toUInt64(1) AS uid, 2 AS score, CAST(NULL, 'Nullable(String)') AS gone");
            Path fraction = parquet(
                    cluster,
                    "fraction",
                    "SELECT toUInt64(2) AS uid, toFloat32(2.5) AS score, CAST(NULL, 'Nullable(String)') AS gone");
            audience.apply("tags|--id-column=uid|" + whole + "|" + fraction).succeeded();
            assertThat(audience.apply("export|score > 2").succeeded()).isEqualTo("2");
            copyToDoris(environment);
        }
    }

    /** Each BITMAP is read as Doris's source describes it, and its numbers are turned back into ids. */
    private static void copyToDoris(Map<String, String> clickHouse) throws IOException {
        try (DorisLoads loads = new DorisLoads()) {
            TableName ids = loads.tables.create("tags_ids", "", "number|bigint|No", "id|text|No");
            TableName tags = loads.tables.create(
                    "tags",
                    "AUTO PARTITION BY LIST (`name`)\n()",
                    "name|varchar(1000)|No",
                    "value|varchar(65533)|No",
                    "users|bitmap|No");
            Doris doris = loads.doris.doris();
            Map<String, String> environment = new HashMap<>(clickHouse);
            environment.put("SLUICE_DORIS_PASSWORD", doris.account().password());
            Exit.sluice(
                            environment,
                            "doris",
                            "tags",
                            "--to=" + doris.url(),
                            "--to-user=" + doris.account().user(),
                            "--table=db.tags",
                            "age",
                            "gone",
                            "listed")
                    .succeeded();
            Map<Long, String> idOf = loads.tables.rows(ids).stream()
                    .map(row -> row.split("\\|"))
                    .collect(toMap(row -> Long.valueOf(row[0]), row -> row[1]));
            Map<String, List<String>> members = new HashMap<>();
            List<String> rows = new ArrayList<>(loads.tables.rows(tags));
            assertThat(rows.remove("gone||" + TagTables.NOBODY))
                    .as("a row that empties the partition")
                    .isTrue();
            for (String line : rows) {
                String[] row = line.split("\\|", -1);
                ByteBuffer bytes =
                        ByteBuffer.wrap(Base64.getDecoder().decode(row[2])).order(ByteOrder.LITTLE_ENDIAN);
                assertThat(bytes.getShort()).isEqualTo((short) 0x0104);
                long high = (long) bytes.getInt() << 32;
                RoaringBitmap low = new RoaringBitmap();
                low.deserialize(bytes);
                low.stream()
                        .forEach(position -> members.computeIfAbsent(row[0] + "=" + row[1], _ -> new ArrayList<>())
                                .add(idOf.get(high | position)));
            }
            assertThat(members).hasSize(51);
            assertThat(members.get("listed=")).containsExactlyInAnyOrder("7", "18446744073709550002");
            assertThat(members.get("age=49")).hasSize(20).contains("18446744073709550999");
        }
    }

    private Path parquet(Cluster cluster, String name, String query) {
        Path file = directory.resolve(name + ".parquet");
        cluster.entry().read(query, "Parquet", in -> Files.copy(in, file));
        return file;
    }
}
