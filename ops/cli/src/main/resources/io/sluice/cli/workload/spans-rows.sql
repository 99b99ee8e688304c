WITH cityHash64(number, {seed:UInt64}, 1) AS h1, cityHash64(number, {seed:UInt64}, 2) AS h2, cityHash64(number, {seed:UInt64}, 3) AS h3
SELECT
    fromUnixTimestamp64Micro(1772323200000000 + toInt64(h1 % 259200000000), 'UTC') AS at,
    substring(hex(sipHash128(intDiv(number, 8), {seed:UInt64})), 1, 16) AS trace,
    concat('service-', toString(h2 % 30)) AS service,
    ['client', 'server', 'internal'][1 + h3 % 3] AS kind,
    concat('2001:db8::', lower(hex(toUInt16(256 + h2 % 4000)))) AS peer,
    concat(['GET', 'PUT', 'SELECT'][1 + h2 % 3], ' /api/v1/items/', toString(h3 % 100000), ' done') AS message,
    map('http.status', ['200', '404', '500'][1 + h3 % 7 % 3], 'host', concat('node-', toString(h1 % 200))) AS attributes,
    if(h3 % 10 = 0, [substring(hex(sipHash128(h2)), 1, 16)], []) AS `links.trace`,
    if(h3 % 10 = 0, [map('why', 'retry')], []) AS `links.attributes`
FROM numbers({first:UInt64}, {count:UInt64})
