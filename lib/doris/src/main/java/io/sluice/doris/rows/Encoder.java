package io.sluice.doris.rows;

import io.sluice.core.client.HttpException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;

/** Turns batches into the bytes of a Stream Load. */
public interface Encoder {
    enum Encoding {
        ARROW,
        JSON;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        public Encoder encoder() {
            return this == ARROW ? new ArrowEncoder() : new JsonEncoder();
        }
    }

    /** For rows that Doris would misread as Arrow. */
    final class NeedsJson extends HttpException {
        private static final long serialVersionUID = 1;

        NeedsJson(String column) {
            super(
                    UNAVAILABLE,
                    "the column " + column + " has a time before 1970-01-01 08:00, which Doris misreads as Arrow");
        }
    }

    void write(List<Cells> columns, int rows, OutputStream out) throws IOException;
}
