package io.sluice.core.part;

import io.sluice.core.bytes.Digest;
import java.io.IOException;

/** Takes a part's files, one after another. */
public interface PartSink {
    void beginFile(String name) throws IOException;

    void write(byte[] bytes, int from, int length) throws IOException;

    void endFile(Digest digest) throws IOException;
}
