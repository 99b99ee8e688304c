package io.sluice.core.client;

/** A database's address, and an account there. */
public interface Server {
    String url();

    Credentials account();
}
