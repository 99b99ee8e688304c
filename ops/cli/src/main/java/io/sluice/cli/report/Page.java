package io.sluice.cli.report;

import io.sluice.core.Io;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.protocol.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A page is data, which its script turns into charts and tables. Users' text reaches it only as JSON, and is drawn or set
 * as text; a policy lets no other script run, and nothing be fetched.
 */
public record Page(String title, String subtitle, List<Section> sections) {
    private static final String LIBRARY = "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";

    /**
     * @param chart one of those in report.js, which reads the rows by their header; or empty for a table alone
     */
    public record Section(String chart, String title, String note, List<String> header, List<? extends List<?>> rows) {}

    public void write(Path file) {
        String nonce = Names.newToken();
        String page = """
                <!doctype html>
                <html lang="en">
                <meta charset="utf-8">
                <meta name="viewport" content="width=device-width, initial-scale=1">
                <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-%s'">
                <title>Sluice</title>
                <style>%s</style>
                <main></main>
                <script type="application/json" id="page">%s</script>
                <script nonce="%1$s">%s</script>
                <script nonce="%1$s">%s</script>
                </html>
                """.formatted(
                        nonce,
                        resource("report.css"),
                        Json.write(this).replace("<", "\\u003c"),
                        resource(LIBRARY),
                        resource("report.js"));
        try {
            Files.writeString(file, page);
        } catch (IOException e) {
            throw new SluiceException("cannot write " + file + ": " + e, e);
        }
    }

    private static String resource(String name) {
        return Io.text(Page.class, name);
    }
}
