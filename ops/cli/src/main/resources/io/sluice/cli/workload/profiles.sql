-- Sparse ids, and ten tags that are independent of one another, which is the worst case for runs.
CREATE TABLE wide.profiles ENGINE = MergeTree ORDER BY id AS
WITH (salt -> cityHash64(number, salt, {seed:UInt64}) % 1000000 / 1000000) AS u
SELECT
    bitShiftRight(intHash64(number), 1) AS id,
    toLowCardinality(['android', 'ios', 'web'][1 + toUInt8(pow(u(1), 1.5) * 3)]) AS os,
    toLowCardinality(['f', 'm', 'x'][1 + toUInt8(u(2) * 2.1)]) AS gender,
    toBool(u(3) < 0.2) AS paid,
    toUInt8(pow(u(4), 2) * 10) AS level,
    toLowCardinality(concat('language ', toString(toUInt8(pow(u(5), 3) * 15)))) AS language,
    toLowCardinality(concat('channel ', toString(toUInt8(pow(u(6), 2) * 20)))) AS channel,
    toLowCardinality(concat('country ', toString(toUInt8(pow(u(7), 3) * 40)))) AS country,
    toUInt8(16 + (u(8) + u(9)) * 30) AS age,
    toLowCardinality(concat('city ', toString(toUInt16(pow(u(10), 3) * 300)))) AS city,
    CAST(arrayDistinct(arrayMap(i -> concat('brand ', toString(toUInt8(pow(cityHash64(number, i) % 1000 / 1000, 2) * 50))), range(toUInt8(u(11) * 4)))),
        'Array(LowCardinality(String))') AS brands
FROM numbers_mt({users:UInt64})
