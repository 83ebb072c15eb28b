/* The kernels that grow nodes, and the tiers in which nodes wait for them.
 *
 * A tier has the nodes of a range of sizes, and teams of a width to match. The top tier is grown a
 * level at a time, with a node's columns spread over several teams. In any other, a team follows a
 * node's subtree depth first, and passes on the nodes that have become too small for it. */
#pragma once

#include "backend/cuda/forest/cut.cuh"

enum { HR_MAX_TIERS = 7 }; /* Teams of 1 to 32 warps, and the top. */

/* What the host and the kernels tell each other. */
struct hr_census {
    int n_waiting[HR_MAX_TIERS];
    int most_rows;    /* In the top tier. */
    uint32_t next[2]; /* The first task that no team has taken: of searching, and of growing. */
};

struct hr_tiers {
    int top;
    int most_rows[HR_MAX_TIERS]; /* The top has no limit. */
    hr_node *waiting[HR_MAX_TIERS];
    hr_census *census;
};

/* The nodes of one launch. */
struct hr_tasks {
    const hr_node *nodes;
    int n_nodes;
    int fewest_rows;       /* A team passes on nodes with fewer. */
    int n_shares;          /* The teams that search a node's first max_features columns, or 0. */
    hr_findings *findings; /* Theirs. */
};

/* Puts the roots in their tiers. */
hr_status hr_plant(hr_job *job, const hr_batch &batch, const hr_tiers &tiers);

/* The teams of `grid` take tasks until none is left, so any number of them will do. */
hr_status hr_search_shares(hr_job *job, hr_grid grid, const hr_batch &batch, const hr_room &room,
                           const hr_tiers &tiers, const hr_tasks &tasks);
hr_status hr_grow_nodes(hr_job *job, hr_grid grid, const hr_batch &batch, const hr_room &room,
                        const hr_tiers &tiers, const hr_tasks &tasks);
