-- Counters that are summed as they are inserted, with no partition key.
CREATE TABLE counters (key String, hits UInt64) ENGINE = SummingMergeTree ORDER BY key;
