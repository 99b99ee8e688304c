WITH cityHash64(number, {seed:UInt64}, 1) AS h1, cityHash64(number, {seed:UInt64}, 2) AS h2, cityHash64(number, {seed:UInt64}, 3) AS h3
SELECT
    ['main', 'side', 'test', 'rollup'][1 + h1 % 4] AS network,
    if(h2 % 50 = 0, NULL, concat('0x', hex(cityHash64(h2 % greatest(intDiv({rows:UInt64}, 20), 1))))) AS account,
    toDate32('2020-01-01') + h3 % 2000 AS booked,
    toString(toUInt256(h1) * (h2 % 1000000)) AS value,
    CAST(toDecimal128(h3 % 100000000, 9) / 1000000000 AS Decimal(38, 18)) AS fee,
    h2 % 100000 / 1000 AS rate,
    toString(toIPv4(toUInt32(h3))) AS origin,
    CAST(arrayMap(i -> (i, if(i = 1, NULL, h1 % 100 / 4)), range(h2 % 4)) AS Array(Tuple(hop Int16, cost Nullable(Float32)))) AS route
FROM numbers({first:UInt64}, {count:UInt64})
