// So few heavy queries can test every point of a grid in less time than a sort of the points would
// take. Their tree keeps the grid's order, and they are shared at once.
#define MOST_QUERIES_UNSORTED 32u
