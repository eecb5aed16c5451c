/* Equivalent atoms from bond graphs whose symmetry is known, and from random ones against every permutation. */
#include "core/base/random.h"
#include "core/base/sizes.h"
#include "pairtile/symmetry.h"
#include "tests/unit/check.h"

#include <string.h>

enum { H = 1, C = 6, N = 7, O = 8, MOST = 64 };

typedef struct {
    int32_t elements[MOST], bonds[4 * MOST][2];
    pt_bond_graph graph;
} molecule;

static void add_bond(molecule *m, int32_t a, int32_t b) {
    m->bonds[m->graph.bond_count][0] = a;
    m->bonds[m->graph.bond_count++][1] = b;
}

/* It is bonded to `parent`, unless that is −1. */
static int32_t add_atom(molecule *m, int32_t element, int32_t parent) {
    const int32_t atom = (int32_t)m->graph.atoms++;
    m->graph.size = sizeof m->graph;
    m->graph.elements = m->elements;
    m->graph.bonds = *m->bonds;
    m->elements[atom] = element;
    if (parent >= 0) add_bond(m, parent, atom);
    return atom;
}

static int32_t add_ring(molecule *m, int size, int32_t parent) {
    const int32_t first = add_atom(m, C, parent);
    for (int i = 1; i < size; i++) add_atom(m, C, first + i - 1);
    add_bond(m, first, first + size - 1);
    return first;
}

static void add_methyl(molecule *m, int32_t parent) {
    const int32_t carbon = add_atom(m, C, parent);
    for (int i = 0; i < 3; i++) add_atom(m, H, carbon);
}

/* `want` ends with 0. */
static void assert_orders(const molecule *m, const int *want) {
    pt_symmetry *symmetry;
    assert_ok(pt_symmetry_find(&m->graph, &symmetry, err));
    int64_t count = 0;
    while (want[count]) count++;
    assert_int_equal(symmetry->group_count, count);
    for (int64_t g = 0; g < count; g++) assert_int_equal(symmetry->groups[g].order, want[g]);
    pt_symmetry_free(symmetry);
}

static void assert_refused(const pt_bond_graph *graph, const char *words) {
    pt_symmetry *symmetry;
    pt_error err = {0};
    assert_int_not_equal(pt_symmetry_find(graph, &symmetry, &err), PT_OK);
    assert_null(symmetry);
    if (!strstr(err.message, words)) fail_msg("%s", err.message);
}

static void benzoic_acid_has_two_groups_unless_its_hydrogen_counts(void **state) {
    (void)state;
    molecule m = {0};
    const int32_t carboxyl = add_atom(&m, C, add_ring(&m, 6, -1));
    add_atom(&m, O, carboxyl);
    add_atom(&m, H, add_atom(&m, O, carboxyl));
    add_bond(&m, 1, 0); /* a repeat */
    assert_orders(&m, (int[]){2, 0});

    m.graph.selection = (int64_t[]){8, 7, 6, 5, 4, 3, 2, 1, 0};
    m.graph.frame_atoms = 9;
    pt_symmetry *symmetry;
    assert_ok(pt_symmetry_find(&m.graph, &symmetry, err));
    const int32_t want[] = {7, 6, 4, 3, 3, 4, 6, 7, 1, 0, 0, 1};
    assert_int_equal(symmetry->table_length, PT_COUNT_OF(want));
    assert_memory_equal(symmetry->table, want, sizeof want);
    pt_symmetry_free(symmetry);

    m.graph.fit_weights = (double[]){1, 0, 1, 1, 1, 1, 1, 1, 1};
    assert_orders(&m, (int[]){2, 0});
    m.graph.weights = (double[]){1, 1, 1, 2, 1, 1, 1, 1, 1};
    assert_orders(&m, (int[]){0});
}

static void molecules_stay_in_place(void **state) {
    (void)state;
    molecule m = {0};
    add_ring(&m, 6, -1);
    add_ring(&m, 6, -1);
    assert_orders(&m, (int[]){12, 12, 0});
    add_bond(&m, 0, 6);
    assert_orders(&m, (int[]){8, 0});
    m.elements[3] = m.elements[9] = 0;
    assert_orders(&m, (int[]){2, 2, 0});
}

static void nested_groups_multiply_up_to_the_limit(void **state) {
    (void)state;
    molecule m = {0};
    const int32_t centre = add_atom(&m, N, -1);
    for (int i = 0; i < 3; i++) add_methyl(&m, centre);
    assert_orders(&m, (int[]){6 * 6 * 6 * 6, 0});
    add_methyl(&m, centre);
    assert_refused(&m.graph, "more than 10000 permutations");
    m.graph.selection = (int64_t[]){2, 3, 4};
    m.graph.frame_atoms = 3;
    assert_orders(&m, (int[]){6, 0});
}

/* Every atom of these rings has the same surroundings at any depth, so colours alone cannot tell them apart. */
static void rings_of_other_sizes_are_not_equivalent(void **state) {
    (void)state;
    molecule m = {0};
    add_ring(&m, 3, -1);
    add_ring(&m, 6, -1);
    add_ring(&m, 3, -1);
    const int32_t metal = add_atom(&m, 26, -1);
    for (int32_t atom = 0; atom < metal; atom++) add_bond(&m, atom, metal);
    assert_orders(&m, (int[]){6 * 6 * 2 * 12, 0});
}

enum { SMALL = 7 };

static bool is_automorphism(const molecule *m, const int32_t map[SMALL]) {
    bool joined[SMALL][SMALL] = {0};
    for (int64_t b = 0; b < m->graph.bond_count; b++)
        joined[m->bonds[b][0]][m->bonds[b][1]] = joined[m->bonds[b][1]][m->bonds[b][0]] = true;
    for (int a = 0; a < SMALL; a++)
        for (int b = 0; b < a; b++)
            if (joined[a][b] != joined[map[a]][map[b]]) return false;
    for (int a = 0; a < SMALL; a++)
        if (m->elements[a] != m->elements[map[a]]) return false;
    return true;
}

static int count_automorphisms(const molecule *m) {
    int count = 0;
    for (int code = 0; code < 5040; code++) {
        int32_t map[SMALL] = {0};
        for (int i = 0, rest = code; i < SMALL; rest /= ++i) {
            map[i] = map[rest % (i + 1)];
            map[rest % (i + 1)] = i;
        }
        count += is_automorphism(m, map);
    }
    return count;
}

static void assert_members_are_automorphisms(const molecule *m, const int32_t *rows, pt_symmetry_group group) {
    for (const int32_t *row = rows; row < rows + group.order * group.atoms; row += group.atoms) {
        int32_t map[SMALL] = {0, 1, 2, 3, 4, 5, 6};
        for (int32_t i = 0; i < group.atoms; i++) map[rows[i]] = row[i];
        assert_true(is_automorphism(m, map));
        for (const int32_t *earlier = rows; earlier < row; earlier += group.atoms)
            assert_memory_not_equal(earlier, row, group.atoms * sizeof *row);
    }
}

static void random_graphs_agree_with_trying_every_permutation(void **state) {
    (void)state;
    pt_random random = {1};
    for (int trial = 0; trial < 300; trial++) {
        molecule m = {0};
        add_atom(&m, C, -1);
        for (int i = 1; i < SMALL; i++)
            add_atom(&m, pt_random_below(&random, 8) ? C : N, (int32_t)pt_random_below(&random, i));
        for (int extra = trial % 4 * (trial % 11); extra > 0; extra--)
            add_bond(&m, (int32_t)pt_random_below(&random, SMALL), (int32_t)pt_random_below(&random, SMALL));
        pt_symmetry *symmetry;
        assert_ok(pt_symmetry_find(&m.graph, &symmetry, err));
        int product = 1;
        for (const pt_symmetry_group *g = symmetry->groups; g < symmetry->groups + symmetry->group_count; g++) {
            assert_members_are_automorphisms(&m, symmetry->table + g->start, *g);
            product *= g->order;
        }
        assert_int_equal(product, count_automorphisms(&m));
        pt_symmetry_free(symmetry);
    }
}

static void bad_numbers_are_refused(void **state) {
    (void)state;
    molecule m = {0};
    add_ring(&m, 3, -1);
    m.graph.selection = (int64_t[]){1, 1};
    assert_refused(&m.graph, "frame_atoms");
    m.graph.frame_atoms = 2;
    assert_refused(&m.graph, "name each atom once");
    add_bond(&m, 0, 3);
    assert_refused(&m.graph, "bond 3 names atom 3");
    assert_refused(NULL, "graph");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(benzoic_acid_has_two_groups_unless_its_hydrogen_counts),
        cmocka_unit_test(molecules_stay_in_place),
        cmocka_unit_test(nested_groups_multiply_up_to_the_limit),
        cmocka_unit_test(rings_of_other_sizes_are_not_equivalent),
        cmocka_unit_test(random_graphs_agree_with_trying_every_permutation),
        cmocka_unit_test(bad_numbers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
