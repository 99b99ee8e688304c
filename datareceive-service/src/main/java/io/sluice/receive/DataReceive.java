package io.sluice.receive;

import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.Http;
import io.sluice.core.client.HttpException;
import io.sluice.core.commit.Decision;
import io.sluice.core.commit.Load;
import io.sluice.core.commit.LoadStatus;
import io.sluice.core.commit.Names;
import io.sluice.core.sql.TableName;
import io.sluice.service.Call;
import io.sluice.service.HttpService;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The HTTP interface: routes, and who may call them. */
public final class DataReceive implements HttpService.Endpoint, AutoCloseable {
    private final String nodeUrl;
    private final Ledger ledger;

    /** @param ledgerDirectory outside every table's directory, and used by no other process */
    public DataReceive(String nodeUrl, Path ledgerDirectory) {
        Http.url(nodeUrl);
        this.nodeUrl = nodeUrl;
        this.ledger = new Ledger(ledgerDirectory);
    }

    @Override
    public String handle(Call call) throws IOException {
        List<String> path = call.path();
        if (path.size() < 2 || !path.subList(0, 2).equals(List.of("v1", "loads"))) {
            throw call.unknown();
        }
        ClickHouse node = new ClickHouse(
                nodeUrl,
                Credentials.fromHeader(call.header("Authorization"))
                        .orElseThrow(() -> new HttpException(
                                HttpException.UNAUTHORIZED,
                                "send a ClickHouse user and password by basic authentication")));
        return Json.write(
                path.size() == 2
                        ? list(call, node)
                        : handleLoad(call, node, path.get(2), path.subList(3, path.size())));
    }

    @Override
    public void close() throws IOException {
        ledger.close();
    }

    private List<LoadStatus> list(Call call, ClickHouse node) throws IOException {
        if (!call.method().equals("GET")) {
            throw call.unknown();
        }
        TableName table = new TableName(call.parameter("database"), call.parameter("table"));
        authorize(node, table);
        return ledger.statuses().stream()
                .filter(status -> status.load().table().equals(table))
                .toList();
    }

    private Object handleLoad(Call call, ClickHouse node, String id, List<String> rest) throws IOException {
        LoadRecords records = ledger.records(Names.loadId(id));
        if (call.method().equals("PUT") && rest.isEmpty()) {
            authenticate(node);
            Load load = call.message(Load.class);
            authorize(node, load.table());
            if (!load.id().equals(id)) {
                throw new SluiceException("the path and the message name different loads");
            }
            return LocalLoad.begin(records, node, load, call.numberParameter("node"));
        }
        Binding binding = records.binding().orElseThrow(() -> {
            authenticate(node);
            return new HttpException(HttpException.NOT_FOUND, "there is no load " + id);
        });
        authorize(node, binding.load().table());
        LocalLoad load = new LocalLoad(records, binding, node);
        if (call.method().equals("PUT") && rest.size() == 2 && rest.get(0).equals("parts")) {
            return load.receive(
                    Names.token(rest.get(1)),
                    Names.partitionId(call.parameter("partition")),
                    call.numberParameter("rows"),
                    call.body());
        }
        return switch (call.method() + " " + String.join("/", rest)) {
            case "GET " -> records.status(binding);
            case "POST prepare" -> load.prepare(call.message(Decision.class));
            case "POST decide" -> load.decide(call.message(Decision.class));
            case "POST finish" -> load.finish(call.message(Decision.class));
            default -> throw call.unknown();
        };
    }

    private static void authenticate(ClickHouse node) {
        node.query("SELECT 1");
    }

    private static void authorize(ClickHouse node, TableName table) {
        if (!node.value("CHECK GRANT INSERT ON " + table.sql()).equals("1")) {
            throw new HttpException(
                    HttpException.FORBIDDEN, "the user '" + node.account().user() + "' may not insert into this table");
        }
    }
}
