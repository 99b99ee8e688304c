-- Deterministic rows for events-table.sql, in no useful order, as logs arrive.
-- Query parameters: rows, seed, days, and the slice first, count.
-- About 40 rows a user on average, with a long tail of heavy users.
WITH
    cityHash64(number, {seed:UInt64}, 1) AS h1,
    cityHash64(number, {seed:UInt64}, 2) AS h2,
    cityHash64(number, {seed:UInt64}, 3) AS h3,
    toUInt64(pow(h1 % 1000000007 / 1000000007, 2) * greatest({rows:UInt64} / 40, 1)) AS user_rank,
    bitShiftRight(cityHash64(user_rank, {seed:UInt64}), 24) AS user_key,
    cityHash64(user_key, {seed:UInt64}) AS user_hash,
    cityHash64(user_hash, h2 % 6) AS session_hash,
    ['view', 'session_start', 'search', 'click', 'play', 'add_cart', 'like', 'comment', 'checkout', 'share',
     'order_pay', 'refund'][1 + toUInt8(pow(intDiv(h2, 7) % 10007 / 10007, 2) * 12)] AS event_name,
    concat('/p/', toString(toUInt16(pow(h3 % 10007 / 10007, 3) * 200))) AS page_name
SELECT
    toUInt32(1 + user_hash % 8) AS app_id,
    user_key AS user_id,
    toDateTime('2026-03-01 00:00:00', 'UTC') + session_hash % ({days:UInt32} * 86400 - 1800) + intDiv(h2, 1000003) % 1800 AS ts,
    event_name AS event,
    page_name AS page,
    ['ios', 'android', 'web', 'mini'][1 + intDiv(user_hash, 8) % 4] AS platform,
    concat('city-', toString(intDiv(user_hash, 32) % 300)) AS city,
    bitShiftRight(session_hash, 1) AS session_id,
    toUInt32(intDiv(h3, 10007) % 60000) AS duration_ms,
    if(event_name IN ('order_pay', 'refund'), toDecimal64(intDiv(h3, 13) % 50000, 2) / 100, NULL) AS amount,
    concat('https://shop.example', page_name, '?item=', toString(intDiv(h1, 17) % 1000000)) AS url,
    map('ab', toString(intDiv(user_hash, 9600) % 16), 'src', ['feed', 'push', 'ad', 'direct'][1 + intDiv(h3, 101) % 4]) AS props
FROM numbers({first:UInt64}, {count:UInt64})
