// As mistakes.c, for what C++ and OpenMP add.
#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <vector>

template <class T> static void share(std::vector<T> &values, int count, MPI_Datatype datatype)
{
    MPI_Bcast(values.data(), count, datatype, 0, MPI_COMM_SELF); // buffer-type
}

struct Weighted {
    double weight;
};

struct Cell : Weighted {
    static int count;
    float level;
};

static void share_cells()
{
    std::vector<Cell> cells(2);
    int lengths[] = {1, 1};
    MPI_Aint places[] = {0, sizeof(double)};
    MPI_Datatype types[] = {MPI_DOUBLE, MPI_INT}, type;
    MPI_Type_create_struct(2, lengths, places, types, &type);
    MPI_Type_commit(&type);
    MPI_Bcast(cells.data(), 2, type, 0, MPI_COMM_SELF); // buffer-type
    MPI_Type_free(&type);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Request request;
    std::vector<int> numbers(64), copy(64);
    MPI_Irecv(&numbers[60], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request); // RECEIVE
    std::copy(numbers.begin(), numbers.begin() + 60, copy.begin());
    std::copy(numbers.begin(), numbers.end(), copy.begin()); // buffer-in-use RECEIVE

    std::atomic<int> rounds(0);
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 64; i++) {
        numbers[i] = i; // buffer-in-use RECEIVE
        rounds++;
    }
    std::vector<int>().swap(numbers); // buffer-freed RECEIVE
    MPI_Send(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    std::vector<double> reals(2);
    share(reals, 2, MPI_DOUBLE);
    share(reals, 2, MPI_FLOAT);
    MPI_Bcast(reals.data(), 3, MPI_DOUBLE, 0, MPI_COMM_SELF); // buffer-size
    MPI_Allreduce(MPI_IN_PLACE, &copy[0], 64, MPI_INT, MPI_SUM, MPI_COMM_SELF);
    share_cells();
    MPI_Finalize();
    return rounds != 64;
}
