WITH cityHash64(number, {seed:UInt64}, 1) AS h1, cityHash64(number, {seed:UInt64}, 2) AS h2, cityHash64(number, {seed:UInt64}, 3) AS h3
SELECT
    toDateTime64(1772323200 + h1 % 604800, 0, 'UTC') AS received,
    concat('{"user":{"id":', toString(h2 % 1000000), ',"plan":"p', toString(h3 % 4), '"},"k', toString(h1 % 12), '":', toString(h3 % 100), '}') AS body
FROM numbers({first:UInt64}, {count:UInt64})
