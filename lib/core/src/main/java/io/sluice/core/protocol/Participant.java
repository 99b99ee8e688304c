package io.sluice.core.protocol;

import io.sluice.core.client.Http;

/** One node's side of one run. Every step can be repeated, also after a crash, and by any process. */
public interface Participant {
    void begin();

    /** Each attempt gets a name of its own. One whose reply was lost is in no share, and is deleted at the end. */
    StagedPart upload(Shipment content, Http.BodyWriter body);

    /** Finishes the parts, and promises that a commit can be carried out. No uploads are taken afterwards. */
    void prepare(Share share);

    /** Records the decision unless there is one, and returns the one that stands. Only for the first node. */
    Decision decide(Decision proposal);

    void finish(Decision decision, Doubt doubt);

    LoadStatus status();
}
