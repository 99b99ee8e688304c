/** Reads a table and its cluster, and decides how a load will go: its nodes, its route and its expressions. */
@NullMarked
package io.sluice.core.plan;

import org.jspecify.annotations.NullMarked;
