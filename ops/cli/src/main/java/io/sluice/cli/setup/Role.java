package io.sluice.cli.setup;

import io.sluice.bridge.BridgeRequest;
import io.sluice.core.sql.Sql;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The least that each kind of user needs, on every node. */
public enum Role {
    /** With ALTER DELETE for overwrites, and SYSTEM SYNC REPLICA for Replicated tables. */
    LOADER(
            "INSERT, ALTER DELETE, SYSTEM SYNC REPLICA ON {db}.*",
            "SELECT, INSERT, ALTER TABLE, CREATE DATABASE, CREATE TABLE, CREATE VIEW, DROP TABLE, DROP VIEW, TRUNCATE, OPTIMIZE, CHECK, SYSTEM MERGES, SYSTEM SYNC REPLICA ON sluice.*",
            "TABLE ENGINE ON *",
            "READ ON REMOTE",
            "clusters macros disks storage_policies parts replicas data_skipping_indices"),
    /** A loader that also rebalances. */
    MOVER("SELECT, ALTER UPDATE, ALTER MOVE PARTITION, SYSTEM MERGES ON {db}.*", "mutations merges detached_parts"),
    /** Runs {@code sluice dataset}. The views read with this user's rights. */
    MODELER(
            "SELECT, CREATE VIEW, DROP VIEW ON {db}.*",
            "NAMED COLLECTION ON " + BridgeRequest.COLLECTION,
            "READ ON URL",
            "CREATE TEMPORARY TABLE ON *.*",
            "READ ON REMOTE",
            "clusters macros"),
    /** A grant on single views will do too. */
    ANALYST("SELECT ON {db}.*"),
    /** The sidecar's own account. */
    SIDECAR(
            "SELECT, dictGet ON {db}.*",
            "SHOW TABLES ON sluice.*",
            "READ ON REMOTE",
            "parts row_policies clusters macros functions processes");

    /** Those without ON are lists of system tables to read. */
    @SuppressWarnings("ImmutableEnumChecker") // List.of
    private final List<String> own;

    Role(String... own) {
        this.own = List.of(own);
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Each as it follows GRANT. */
    public List<String> grants(List<String> databases) {
        return Stream.concat(this == MOVER ? LOADER.own.stream() : Stream.empty(), own.stream())
                .flatMap(grant -> grant.contains(" ON ")
                        ? databases.stream().map(database -> grant.replace("{db}", Sql.identifier(database)))
                        : Stream.of(grant.split(" ")).map(table -> "SELECT ON system." + table))
                .distinct()
                .toList();
    }
}
