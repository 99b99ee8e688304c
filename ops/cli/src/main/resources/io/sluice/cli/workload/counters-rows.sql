WITH cityHash64(number, {seed:UInt64}, 1) AS h1, cityHash64(number, {seed:UInt64}, 2) AS h2, cityHash64(number, {seed:UInt64}, 3) AS h3
SELECT concat('counter-', toString(toUInt32(pow(h1 % 1000003 / 1000003, 3) * {rows:UInt64} / 20))) AS key, toInt64(h2 % 10) AS hits
FROM numbers({first:UInt64}, {count:UInt64})
