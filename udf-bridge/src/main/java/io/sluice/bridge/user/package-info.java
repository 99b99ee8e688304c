/** Analyses of one user's events, for functions inside a database. It needs only the analysis library. */
@NullMarked
package io.sluice.bridge.user;

import org.jspecify.annotations.NullMarked;
