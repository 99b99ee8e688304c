-- One row in ten cancels the row before it.
WITH
    number - (number % 10 = 1) AS original,
    cityHash64(original, {seed:UInt64}, 1) AS h1,
    cityHash64(original, {seed:UInt64}, 2) AS h2
SELECT
    toInt64(h1 % 200) AS site,
    toInt64(bitShiftRight(h2, 1)) AS session,
    toInt8(if(number = original, 1, -1)) AS sign,
    toDateTime64(1772323200 + intDiv(h1, 200) % 1209600, 0, 'UTC') AS started,
    ['US', 'DE', 'IN', 'BR', 'JP', 'FR'][1 + h2 % 6] AS country,
    if(h1 % 3 = 0, NULL, concat('site-', toString(h2 % 500), '.example')) AS referrer,
    toBool(h2 % 5 = 0) AS bounced,
    toInt32(1 + h2 % 30) AS views,
    arraySlice(['plan', 'theme', 'lang'], 1, h1 % 4) AS `meta.key`,
    arraySlice([toString(h2 % 4), 'dark', 'en'], 1, h1 % 4) AS `meta.value`
FROM numbers({first:UInt64}, {count:UInt64})
