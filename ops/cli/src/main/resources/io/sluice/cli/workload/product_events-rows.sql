-- One row in fifty is a later version of the row before it.
WITH
    number - (number % 50 = 1) AS original,
    cityHash64(original, {seed:UInt64}, 1) AS h1,
    cityHash64(original, {seed:UInt64}, 2) AS h2
SELECT
    toString(reinterpretAsUUID(sipHash128(original, {seed:UInt64}))) AS id,
    toInt64(h1 % 20) AS tenant,
    concat('event-', toString(toUInt8(pow(h2 % 1000 / 1000, 2) * 40))) AS name,
    concat('person-', toString(intDiv(h1, 20) % greatest(intDiv({rows:UInt64}, 40), 1))) AS person,
    fromUnixTimestamp64Micro(1772323200000000 + toInt64(intDiv(h2, 1000) % 3888000000000) + 1000000 * toInt64(number - original), 'UTC') AS at,
    concat('{"browser":"', ['Chrome', 'Safari', 'Firefox', 'Edge'][1 + h2 % 4], '","path":"/p/', toString(h1 % 5000),
        '","screen":', toString(320 + h2 % 1600), '}') AS payload
FROM numbers({first:UInt64}, {count:UInt64})
