package io.sluice.core.commit;

import io.sluice.core.SluiceException;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.Http;
import io.sluice.core.client.Retry;
import io.sluice.core.protocol.Inspection;
import io.sluice.core.protocol.Load;
import io.sluice.core.protocol.Participant;
import io.sluice.core.protocol.Route;
import io.sluice.core.stage.InsertLoad;
import io.sluice.core.topology.Node;
import java.io.Serializable;
import java.time.Duration;
import okhttp3.Request;

/**
 * How a process calls the nodes.
 *
 * @param patience how long to wait for a node that is busy, or for a second copy
 * @param allowsCleartext whether the password may go to a DataReceive on another machine without TLS
 */
public record Access(Credentials account, Duration patience, boolean allowsCleartext) implements Serializable {
    public Retry retry() {
        return new Retry(patience);
    }

    public Participant participant(Load load, int position) {
        Node node = load.nodes().get(position).node();
        if (load.route() == Route.INSERT) {
            return new InsertLoad(load, position, node.connect(account));
        }
        checkPrivate(node);
        return new ReceiveClient(load, position, account);
    }

    /** Fails, with the reason, unless the node has a DataReceive that may be called. */
    public void checkReceiver(Node node) {
        Request health =
                new Request.Builder().url(node.receiveUrl() + "/health").build();
        Http.callService(health, "DataReceive at " + node.receiveUrl(), true, Object.class);
        checkPrivate(node);
    }

    public Inspection inspectReceiver(Node node) {
        checkReceiver(node);
        Request request = new Request.Builder()
                .url(node.receiveUrl() + "/" + Inspection.PATH)
                .header("Authorization", account.header())
                .build();
        return Http.callService(request, "DataReceive at " + node.receiveUrl(), true, Inspection.class);
    }

    public void checkPrivate(Node node) {
        if (!allowsCleartext && !Http.isPrivate(node.receiveUrl())) {
            throw new SluiceException("DataReceive at " + node.receiveUrl()
                    + " has no TLS, and the password is not sent in clear without --allow-cleartext");
        }
    }
}
