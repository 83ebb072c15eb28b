/* A parcel is a label, and then a tree's arrays as they lie in memory. */
#include "forest/parcels.h"

#include <string.h>

#include "core/memory.h"
#include "core/ranks.h"

typedef struct label {
    int64_t position, root, n_splits, n_values, n_set_words;
} label;

static label label_of(const hr_grove *grove, int64_t position) {
    const hr_tree *tree = &grove->trees[position];
    return (label){position, tree->root, tree->n_splits, tree->n_values, tree->n_set_words};
}

static hr_piece arrays_of(const hr_grove *grove, int64_t position) {
    const hr_tree *tree = &grove->trees[position];
    return (hr_piece){tree->splits, hr_tree_bytes(tree, grove->has_classes)};
}

hr_status hr_parcel_record(hr_context *ctx, const hr_grove *grove, int64_t position,
                           hr_journal *journal) {
    const label head = label_of(grove, position);
    const hr_piece pieces[] = {{&head, sizeof head}, arrays_of(grove, position)};
    return hr_journal_add(ctx, journal, pieces, HR_COUNT_OF(pieces));
}

static bool is_plausible(const label *head, const hr_grove *grove) {
    const uint64_t counts = head->n_splits | head->n_values | head->n_set_words;
    return head->position >= 0 && head->position < grove->n_trees && counts <= INT32_MAX;
}

hr_status hr_parcels_open(hr_context *ctx, const hr_bytes *parcels, hr_grove *grove) {
    for (int64_t at = 0; at < parcels->size;) {
        label head;
        if (parcels->size - at < (int64_t)sizeof head) return HR_ERR_MODEL;
        memcpy(&head, parcels->data + at, sizeof head);
        at += sizeof head;
        if (!is_plausible(&head, grove)) return HR_ERR_MODEL;
        hr_tree tree = {.n_splits = head.n_splits,
                        .n_values = head.n_values,
                        .n_set_words = head.n_set_words,
                        .root = (hr_link)head.root};
        const int64_t n_bytes = hr_tree_bytes(&tree, grove->has_classes);
        if (parcels->size - at < n_bytes) return HR_ERR_MODEL;
        if (!hr_grove_has(grove, head.position)) {
            HR_CHECK(hr_grove_place(ctx, grove, &tree));
            memcpy(tree.splits, parcels->data + at, n_bytes);
            grove->trees[head.position] = tree;
        }
        at += n_bytes;
    }
    return HR_OK;
}

hr_status hr_parcels_exchange(hr_context *ctx, const bool *is_own, hr_grove *grove) {
    if (!hr_has_other_ranks(ctx)) return HR_OK;
    hr_status status = HR_OK;
    hr_bytes parcels = {0};
    for (int64_t i = 0; i < grove->n_trees; i++)
        if (is_own[i]) parcels.size += (int64_t)sizeof(label) + arrays_of(grove, i).size;
    HR_TRY(HR_ALLOC(ctx, &parcels.data, parcels.size));
    char *end = parcels.data;
    for (int64_t i = 0; i < grove->n_trees; i++) {
        if (!is_own[i]) continue;
        const label head = label_of(grove, i);
        const hr_piece arrays = arrays_of(grove, i);
        end = mempcpy(mempcpy(end, &head, sizeof head), arrays.bytes, arrays.size);
    }
    HR_TRY(HR_GATHER(ctx, &parcels.data, &parcels.size));
    status = hr_parcels_open(ctx, &parcels, grove);
done:
    hr_free(ctx, parcels.data);
    return status;
}
