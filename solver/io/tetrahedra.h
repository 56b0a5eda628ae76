/* tetrahedra.h - An irregular mesh of tetrahedra, seen from one node.

   Each cube of a lattice is cut into six around one of its diagonals.  Whole layers of cubes are mirrored at random,
   which leaves a node from 6 to 26 neighbours, 14 on average; and every node is moved a little at random.  */
#pragma once
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum
{
  AROUND = 27, /* The lattice points around a node, itself included.  */
  CENTRE = AROUND / 2
};

/* The faces of a node's median dual cell: for each point around it, the outward normal times the area.  */
struct dual_cell
{
  bool has_face[AROUND];
  double faces[AROUND][3];
};

/* A fixed random function, from 0 up to 1.  */
static inline double
random_of (int64_t key)
{
  uint64_t bits = (uint64_t)key + 1;
  for (int round = 0; round < 3; round++)
    {
      bits *= 0x9e3779b97f4a7c15;
      bits ^= bits >> 29;
    }
  return (double)(bits >> 11) / 0x1p53;
}

/* How far POINT lies from the centre along D: -1, 0 or 1.  */
static inline int
step_along (int point, int d)
{
  return (d == 0 ? point : d == 1 ? point / 3 : point / 9) % 3 - 1;
}

static inline void
find_position (const int32_t place[3], int point, double position[3])
{
  int64_t key = 0;
  for (int d = 0; d < 3; d++)
    key = key * 4096 + place[d] + step_along (point, d) + 1;
  for (int d = 0; d < 3; d++)
    position[d] = step_along (point, d) + 0.25 * random_of (3 * key + d);
}

/* A tetrahedron gives the edge from the centre to a corner a quarter of its volume times the difference between the
   gradients of their hat functions.  */
static inline void
add_tetrahedron (double positions[AROUND][3], const int corners[3], struct dual_cell *cell)
{
  double edges[3][3], gradients[3][3], volume = 0;
  for (int c = 0; c < 3; c++)
    for (int d = 0; d < 3; d++)
      edges[c][d] = positions[corners[c]][d] - positions[CENTRE][d];
  for (int c = 0; c < 3; c++)
    for (int d = 0; d < 3; d++)
      {
        const double *u = edges[(c + 1) % 3], *v = edges[(c + 2) % 3];
        gradients[c][d] = u[(d + 1) % 3] * v[(d + 2) % 3] - u[(d + 2) % 3] * v[(d + 1) % 3];
        volume += gradients[c][d] * edges[c][d];
      }
  for (int c = 0; c < 3; c++)
    {
      cell->has_face[corners[c]] = true;
      for (int d = 0; d < 3; d++)
        cell->faces[corners[c]][d]
            += (gradients[c][d] + gradients[0][d] + gradients[1][d] + gradients[2][d]) / copysign (24, volume);
    }
}

static inline struct dual_cell
tetrahedral_cell (const int32_t place[3])
{
  static const int strides[3] = { 1, 3, 9 };
  static const int paths[6][3] = { { 0, 1, 2 }, { 0, 2, 1 }, { 1, 0, 2 }, { 1, 2, 0 }, { 2, 0, 1 }, { 2, 1, 0 } };
  struct dual_cell cell = { 0 };
  double positions[AROUND][3];
  for (int point = 0; point < AROUND; point++)
    find_position (place, point, positions[point]);
  for (int cube = 0; cube < 8; cube++)
    {
      /* A tetrahedron's corners lie on a path along the cube's edges, from one end of its diagonal to the other.  */
      int start = 0, steps[3];
      for (int d = 0; d < 3; d++)
        {
          const int side = cube >> d & 1, is_mirrored = random_of (-3 * (int64_t)(place[d] + side + 1) - d) < 0.5;
          start += (side + is_mirrored) * strides[d];
          steps[d] = is_mirrored ? -strides[d] : strides[d];
        }
      for (int path = 0; path < 6; path++)
        {
          int corners[4], count = 0;
          for (int i = 0, point = start; i < 4; point += i < 3 ? steps[paths[path][i]] : 0, i++)
            if (point != CENTRE)
              corners[count++] = point;
          if (count == 3)
            add_tetrahedron (positions, corners, &cell);
        }
    }
  return cell;
}
