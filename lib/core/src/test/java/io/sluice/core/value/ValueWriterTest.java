package io.sluice.core.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.sql.Sql;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.Block;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueWriterTest {
    private static Cluster cluster;

    @BeforeAll
    static void start() {
        cluster = new Cluster(1);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            UInt64 | 18446744073709551615 | 18446744073709551615
            Int8 | -128 | -128
            Int32 | 12.0 | 12
            Int256 | -1e40 | -10000000000000000000000000000000000000000
            Decimal(38, 18) | 12345678901234567890.123456789012345678 | 12345678901234567890.123456789012345678
            Int128 | -9223372036854775807 | -9223372036854775807
            UInt64 | 9999999999999999999 | 9999999999999999999
            Decimal(38, 18) | -9.5 | -9.5
            Decimal(76, 2) | -.5 | -0.5
            Float32 | 0.1 | 0.1
            Float64 | -Infinity | -inf
            Bool | YES | true
            Date | 2149-06-06 | 2149-06-06
            Date | 1.3.2026 | 2026-03-01
            Date | 13/03/2026 | 2026-03-13
            Date | 3/13/2026 | 2026-03-13
            Date32 | Mar 5, 1901 | 1901-03-05
            DateTime('UTC') | 2014/10/22 11:15:41.000 | 2014-10-22 11:15:41
            DateTime('UTC') | 2026-03-01T00:30:00+01:00 | 2026-02-28 23:30:00
            DateTime('UTC') | 5 March 2026 12:05 AM | 2026-03-05 00:05:00
            DateTime | 2026-03-01 12:00:00Z | 2026-03-01 08:30:00
            DateTime('Europe/Berlin') | 2026-10-25 02:30:00 | 2026-10-25 02:30:00
            DateTime64(3, 'UTC') | 1659304800025 | 2022-07-31 22:00:00.025
            DateTime64(3, 'UTC') | 1969-12-31 23:59:59.25 | 1969-12-31 23:59:59.250
            UUID | 61F0C404-5CB3-11E7-907B-A6006AD3DBA0 | 61f0c404-5cb3-11e7-907b-a6006ad3dba0
            IPv4 | 10.0.0.255 | 10.0.0.255
            IPv6 | 2001:DB8::1 | 2001:db8::1
            IPv6 | 10.0.0.1 | ::ffff:10.0.0.1
            Tuple(a Int8, b Array(Float64)) | {"B": [1.5], "a": 2} | (2,[1.5])
            Tuple(String, Nullable(Float64)) | ('it\\'s',-inf) | ('it\\'s',-inf)
            Array(Nullable(Int8)) | [1, null] | [1,NULL]
            Map(Int16, Array(String)) | {"7": ["a"], 8: ['b', 'c']} | {7:['a'],8:['b','c']}
            """)
    void textIsStoredAsTheEngineStoresItsPlainForm(String type, String text, String plain) {
        Block block = write(type, text);
        String sql = "SELECT v = (SELECT * FROM format(TSVRaw, %s, %s)) FROM rows"
                .formatted(Sql.literal("p " + type), Sql.literal(plain));
        assertThat(cluster.entry()
                        .read(sql, block, "TSV", ClickHouse::rows)
                        .get(0)
                        .text(0))
                .isEqualTo("1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            UInt8 | 300 | 300 does not fit UInt8
            UInt64 | -1 | -1 does not fit UInt64
            UInt256 | -1 | -1 does not fit UInt256
            Int32 | - | is not a number
            Int32 | 1.2.3 | is not a number
            Array(String) | ['a] | does not fit
            Int32 | 1.5 | 1.5 does not fit Int32
            Int32 | ~~ | is not Nullable
            Int32 | 1e999999999 | too many digits
            Decimal(18, 2) | 1e20 | does not fit Decimal(18, 2)
            Decimal(18, 2) | 0.001 | does not fit Decimal(18, 2)
            Float32 | 1e39 | does not fit Float32
            Float64 | 1f | is not a number
            Float64 | 1,234 | is ambiguous
            Date | 1960-01-01 | 1960-01-01 does not fit Date
            Date | 01/02/2026 | is ambiguous
            Date | 2026-02-30 | is not a date
            DateTime | 20260301 | is not a date
            DateTime('Europe/Berlin') | 2026-03-29 02:30:00 | does not exist in Europe/Berlin
            DateTime64(9) | 2299-01-01 | does not fit DateTime64(9)
            Enum8('a' = 1) | b | 'b' does not fit Enum8
            FixedString(2) | abc | 'abc' does not fit FixedString(2)
            IPv4 | 10.0.0.256 | does not fit IPv4
            IPv6 | localhost | does not fit IPv6
            UUID | 61f0c404-5cb3-11e7-907b-a6006ad3dba | does not fit UUID
            UUID | 61f0c404--5cb3-11e7-907b-a6006ad3dba0 | does not fit UUID
            Tuple(Int8, Int8) | [1] | the 2 elements
            Array(Int8) | [1, 2 | does not fit Array(Int8)
            Array(Int8) | [[1]] | an array does not fit Int8
            """)
    void aValueThatDoesNotFitIsNamed(String type, String text, String message) {
        assertThatThrownBy(() -> write(type, text))
                .isInstanceOf(ValueException.class)
                .hasMessageContaining(message);
    }

    private static Block write(String type, String text) {
        Block block = Block.empty(List.of(new Column("v", DataType.parse(type))));
        ValueWriter.of(DataType.parse(type), block.vectors().get(0), Cluster.ENVIRONMENT.get("TZ"))
                .addText(text);
        return block;
    }
}
