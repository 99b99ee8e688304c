-- Schema-free properties, with no key at all.
CREATE TABLE documents (received DateTime DEFAULT now(), body JSON) ENGINE = MergeTree ORDER BY tuple();
