-- The engine's fastest form of a funnel: the users at each level.
SELECT level, count() AS users
FROM
(
    SELECT windowFunnel(${window})(ts, ${steps}) AS level
    FROM events
    WHERE ${filter}event IN (${events})
    GROUP BY user_id
)
WHERE level > 0
GROUP BY level
ORDER BY level
