package io.sluice.core.nativeformat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.CityHash;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.client.Http;
import io.sluice.core.client.ResultRow;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.RandomTable;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Tokens;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.FixedVector;
import java.util.List;
import java.util.stream.IntStream;
import okhttp3.RequestBody;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class NativeFormatTest {
    private static Cluster cluster;

    @BeforeAll
    static void start() {
        cluster = new Cluster(1);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void randomBlocksComeBackFromTheEngineUnchanged() {
        String content = "SELECT count(), sum(cityHash64(formatRow('TSV', *))) FROM ";
        for (long seed = 0; seed < 25; seed++) {
            RandomTable table = RandomTable.of(seed);
            String rows = table.rows();
            Block block = Block.empty(IntStream.range(0, table.names().size())
                    .mapToObj(i -> new Column(
                            table.names().get(i), DataType.parse(table.types().get(i))))
                    .toList());
            cluster.entry()
                    .with("max_block_size", 3000)
                    .read(rows, "Native", in -> new NativeReader(in, block).readRest());
            List<ResultRow> echoed = cluster.entry().read(content + "rows", block, "TSV", ClickHouse::rows);
            assertThat(echoed).as("seed %d", seed).isEqualTo(cluster.entry().query(content + "(" + rows + ")"));
        }
    }

    @Test
    void evaluatedValuesKeepTheirRowsOrder() {
        Block block = cluster.entry().read("SELECT number AS n FROM numbers(1000000)", "Native", NativeReader::readAll);
        FixedVector tripled = new Evaluator(cluster.entry())
                .evaluate(List.of("n * 3"), block, block.rows())
                .fixed(0);
        assertThat(IntStream.range(0, block.rows())
                        .filter(row ->
                                tripled.getBits(row) != 3 * block.fixed(0).getBits(row)))
                .isEmpty();
    }

    @Test
    void anErrorInTheMiddleOfAResultIsTheEnginesOwn() {
        String sql = "SELECT throwIf(number = 5000000, 'too far') FROM numbers(6000000)";
        assertThatThrownBy(() -> cluster.entry().read(sql, "Native", NativeReader::readAll))
                .isInstanceOf(ClickHouseException.class)
                .hasMessageContaining("too far");
    }

    @Test
    void quotedTextStaysText() {
        String text = "a'b\\c`d\n\t\0é -- $$ {x:String}";
        assertThat(cluster.entry().value("SELECT " + Sql.literal(text) + " AS " + Sql.identifier(text)))
                .isEqualTo(text);
        assertThat(Tokens.of(Sql.literal(text)).get(0).value()).isEqualTo(text);
    }

    @Test
    void theBlockHashIsTheEnginesAtEveryLength() {
        // The server checks the hash of each block of a compressed request.
        for (int length = 0; length < 300; length++) {
            ByteSink frame = new ByteSink();
            byte[] sql = ("SELECT 1" + " ".repeat(length)).getBytes(UTF_8);
            frame.writeByte(0x02);
            frame.writeNumber(sql.length + 9, 4);
            frame.writeNumber(sql.length, 4);
            frame.write(sql, 0, sql.length);
            ByteSink body = new ByteSink();
            CityHash.hash(frame.array(), 0, frame.size()).write(body);
            body.write(frame.array(), 0, frame.size());
            okhttp3.Request request = new okhttp3.Request.Builder()
                    .url(cluster.entry().url() + "/?decompress=1")
                    .header("Authorization", cluster.entry().account().header())
                    .post(RequestBody.create(body.toByteArray()))
                    .build();
            assertThat(Http.callService(request, "the engine", true, Integer.class))
                    .isEqualTo(1);
        }
    }
}
