/* Access modes, sizes, hints, seeking, large offsets and handles.
 *
 * Ranks: 1 3
 */
#include "test/jobs/io/scratch.h"

#include <dirent.h>

static MPI_Offset size_of(MPI_File file)
{
    MPI_Offset size;
    MPI_File_get_size(file, &size);
    return size;
}

static MPI_Offset position_after(MPI_File file, MPI_Offset offset, int whence)
{
    MPI_Offset own, shared;
    MPI_File_seek(file, offset, whence);
    MPI_File_seek_shared(file, offset, whence);
    MPI_File_get_position(file, &own);
    MPI_File_get_position_shared(file, &shared);
    EXPECT_EQUAL(own, shared);
    return own;
}

static void expect_hint(MPI_File file, const char *key, const char *expected)
{
    MPI_Info info;
    char value[64] = "";
    int found;
    MPI_File_get_info(file, &info);
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &found);
    EXPECT(found && strcmp(value, expected) == 0);
    MPI_Info_free(&info);
}

static void expect_no_other_file(void)
{
    DIR *folder = opendir(".");
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        EXPECT(strspn(entry->d_name, ".") == strlen(entry->d_name) ||
               strcmp(entry->d_name, "data") == 0);
    EXPECT(folder && closedir(folder) == 0);
}

static void check_sizes_and_seeking(MPI_File file)
{
    struct stat facts;
    char text[8] = "";
    MPI_File_write_at_all(file, 0, "abcdef", 6, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_preallocate(file, 100000);
    MPI_File_preallocate(file, 0);
    EXPECT_EQUAL(size_of(file), 100000);
    EXPECT(stat("data", &facts) == 0 && facts.st_blocks > 0);
    MPI_File_set_size(file, 42);
    EXPECT_EQUAL(size_of(file), 42);
    EXPECT_EQUAL(MPI_File_sync(file), MPI_SUCCESS);
    MPI_File_read_at(file, 0, text, 8, MPI_CHAR, MPI_STATUS_IGNORE);
    EXPECT(strcmp(text, "abcdef") == 0);

    /* The file ends in the middle of the ninth int. */
    MPI_File_set_view(file, 8, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    EXPECT_EQUAL(position_after(file, 5, MPI_SEEK_CUR), 5);
    EXPECT_EQUAL(position_after(file, -2, MPI_SEEK_CUR), 3);
    EXPECT_EQUAL(position_after(file, 0, MPI_SEEK_END), 9);

    MPI_Status status;
    MPI_Offset position;
    MPI_File_set_size(file, 40);
    MPI_File_seek(file, -3, MPI_SEEK_END);
    MPI_File_read(file, (int[5]){0}, 5, MPI_INT, &status);
    MPI_File_get_position(file, &position);
    EXPECT_EQUAL(count_in(&status, MPI_INT), 3);
    EXPECT_EQUAL(position, 10); /* past all that was asked for */
}

static void check_view_comes_back(MPI_File file)
{
    MPI_Offset displacement;
    MPI_Datatype etype, filetype;
    char representation[MPI_MAX_DATAREP_STRING];
    MPI_Aint lower_bound, extent;
    MPI_Type_vector(3, 1, 5, MPI_DOUBLE, &filetype);
    adopt_view(file, 77, MPI_DOUBLE, filetype, "internal");
    MPI_File_get_view(file, &displacement, &etype, &filetype, representation);
    MPI_Type_get_extent(filetype, &lower_bound, &extent);
    EXPECT(displacement == 77 && etype == MPI_DOUBLE && extent == 11 * sizeof(double));
    EXPECT(strcmp(representation, "internal") == 0);
    adopt_view(file, 0, etype, filetype, "native");
}

static void check_large_offsets(MPI_File file)
{
    const MPI_Offset far = 5LL << 30;
    int64_t items[2] = {world_rank, ~world_rank}, item;
    MPI_Offset offset;
    deal_blocks(file, MPI_INT64_T, 1, "native");
    MPI_File_write_at_all(file, far / 8, items, 2, MPI_INT64_T, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_EQUAL(size_of(file), (far + 16) * world_size);
    MPI_File_get_byte_offset(file, far / 8 + 1, &offset);
    EXPECT_EQUAL(offset, (far + 8) * world_size + 8 * world_rank);
    EXPECT(read_plainly(&item, 8, offset) == 8 && item == ~world_rank);
    MPI_File_read_at(file, far / 8, &item, 1, MPI_INT64_T, MPI_STATUS_IGNORE);
    EXPECT_EQUAL(item, world_rank);
}

static void check_handle_conversion(MPI_File file)
{
    EXPECT(MPI_File_f2c(MPI_File_c2f(file)) == file);
    EXPECT(MPI_File_fromint(MPI_File_toint(file)) == file);
    EXPECT(MPI_File_f2c(MPI_File_c2f(MPI_FILE_NULL)) == MPI_FILE_NULL);
    EXPECT(MPI_File_toint(file) != MPI_File_toint(MPI_FILE_NULL));
}

static void check_creation(void)
{
    MPI_File file;
    MPI_Info info;
    MPI_Group group;
    struct stat facts;
    int mode, rank;
    MPI_Info_create(&info);
    MPI_Info_set(info, "file_perm", "0600");
    MPI_File_open(MPI_COMM_WORLD, "ufs:data", MPI_MODE_WRONLY | MPI_MODE_CREATE, info, &file);
    EXPECT(stat("data", &facts) == 0 && (facts.st_mode & 0777) == 0600);
    MPI_File_get_amode(file, &mode);
    EXPECT_EQUAL(mode, MPI_MODE_WRONLY | MPI_MODE_CREATE);
    MPI_File_get_group(file, &group);
    MPI_Group_rank(group, &rank);
    EXPECT_EQUAL(rank, world_rank);
    MPI_Group_free(&group);

    expect_hint(file, "filename", "ufs:data");
    expect_hint(file, "collective_buffering", "true");
    MPI_Info_set(info, "collective_buffering", "false");
    MPI_File_set_info(file, info);
    expect_hint(file, "collective_buffering", "false");
    MPI_Info_free(&info);

    MPI_File_write_ordered(file, &(char){(char)('0' + world_rank)}, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    expect_no_other_file();
    MPI_File_close(&file);
    EXPECT(file == MPI_FILE_NULL);
}

static void check_appending(void)
{
    MPI_File file;
    MPI_Offset position;
    char text[64] = "";
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_RDWR | MPI_MODE_APPEND, MPI_INFO_NULL, &file);
    MPI_File_get_position(file, &position);
    EXPECT_EQUAL(position, world_size);
    MPI_File_write_at_all(file, 0, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);

    MPI_File_open(MPI_COMM_WORLD, "data",
                  MPI_MODE_WRONLY | MPI_MODE_APPEND | MPI_MODE_SEQUENTIAL | MPI_MODE_UNIQUE_OPEN,
                  MPI_INFO_NULL, &file);
    MPI_File_write_ordered(file, "-", world_rank == 0, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_CHAR, MPI_CHAR, "native", MPI_INFO_NULL);
    MPI_File_write_ordered(file, &"abc"[world_rank], 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    read_plainly(text, sizeof text - 1, 0);
    EXPECT(strcmp(text, world_size == 1 ? "x-a" : "x12-abc") == 0);

    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank == 0)
        EXPECT_EQUAL(MPI_File_delete("data", MPI_INFO_NULL), MPI_SUCCESS);
}

int main(void)
{
    job_start();
    enter_scratch_folder();
    MPI_File file = open_scratch_file();
    check_sizes_and_seeking(file);
    check_view_comes_back(file);
    check_large_offsets(file);
    check_handle_conversion(file);
    /* The file is deleted from where it was opened. */
    EXPECT_EQUAL(chdir("/"), 0);
    MPI_File_close(&file);
    EXPECT_EQUAL(chdir(scratch_folder), 0);

    check_creation();
    check_appending();
    leave_scratch_folder();
    return job_finish();
}
