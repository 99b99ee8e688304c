package io.sluice.bridge.udf;

import io.sluice.analysis.AnalysisException;
import io.sluice.analysis.query.Calendar;
import io.sluice.core.SluiceException;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.ByteSource;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One process of a function's pool. For each block the engine sends the number of rows on a line, and then the rows. */
public final class UdfMain {
    private static final int MAX_OPTIONS = 100;

    static final int MAX_EVENTS = 1 << 24;
    static final int MAX_TEXT_BYTES = 1 << 24;
    static final Calendar UTC = new Calendar(ZoneOffset.UTC.getRules(), Udf.SCALE);

    interface RowFunction {
        void apply(ByteSource in, ByteSink out) throws IOException;
    }

    private UdfMain() {}

    public static void main(String[] args) throws IOException {
        Udf udf = Udf.valueOf(args[0]);
        RowFunction function = udf == Udf.PATHS ? new PathFunction() : new FunnelFunction(udf == Udf.FUNNEL_SECONDS);
        ByteSource in = new ByteSource(System.in);
        ByteSink out = new ByteSink();
        try {
            while (!in.atEnd()) {
                long rows = 0;
                for (int digit = in.readByte(); digit != '\n'; digit = in.readByte()) {
                    rows = 10 * rows + digit - '0';
                }
                for (out.clear(); rows > 0; rows--) {
                    function.apply(in, out);
                }
                System.out.write(out.array(), 0, out.size());
                System.out.flush();
            }
        } catch (AnalysisException | SluiceException e) {
            System.err.println(udf.function + ": " + e.getMessage());
            System.exit(1);
        }
    }

    static Map<String, List<String>> readOptions(ByteSource in) throws IOException {
        Map<String, List<String>> options = new HashMap<>();
        for (int left = in.readCount(MAX_OPTIONS); left > 0; left--) {
            options.put(in.readString(MAX_TEXT_BYTES), List.of(in.readString(MAX_TEXT_BYTES)));
        }
        return options;
    }
}
