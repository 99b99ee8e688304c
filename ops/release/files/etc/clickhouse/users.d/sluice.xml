<clickhouse>
    <users>
        <sluice_reader>
            <password_sha256_hex>filled-in-when-written</password_sha256_hex>
            <grants>
                <query>GRANT SELECT, dictGet ON `db`.*</query>
                <query>GRANT SHOW TABLES ON sluice.*</query>
                <query>GRANT READ ON REMOTE</query>
                <query>GRANT SELECT ON system.parts</query>
                <query>GRANT SELECT ON system.row_policies</query>
                <query>GRANT SELECT ON system.clusters</query>
                <query>GRANT SELECT ON system.macros</query>
                <query>GRANT SELECT ON system.functions</query>
                <query>GRANT SELECT ON system.processes</query>
            </grants>
        </sluice_reader>
        <sluice_evaluator>
            <password_sha256_hex>filled-in-when-written</password_sha256_hex>
            <grants>
                <query>GRANT NONE ON *.*</query>
            </grants>
        </sluice_evaluator>
    </users>
</clickhouse>
