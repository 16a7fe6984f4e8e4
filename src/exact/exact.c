/* Cuts the planes into streams: one tile of a group of frames to each. */
#include "exact/exact.h"

#include "base/context.h"
#include "exact/listed.h"
#include "exact/predicted.h"

#include <math.h>
#include <stdatomic.h>

enum {
    GROUP_PLANES = 100, /* at most: a group bounds a task, and the cost of one frame */
    MOST_LIST_BYTES = 1 << 20,
    BLOCK_PLANES = 1024, /* tiles of one plane, at most: a block bounds the writer's memory */
};

typedef struct {
    const exact_planes *planes;
    size_t first, end;   /* the planes that are wanted */
    size_t group_planes; /* in each group but the last */
    size_t across, tiles, streams, block_streams;
    size_t block_start;
    _Atomic size_t least_bytes; /* of the streams written so far */
} exact_job;

static exact_job job_for(const exact_planes *planes, size_t first, size_t end)
{
    size_t frames = planes->shape.count / planes->channels;
    size_t group_frames = divide_up(frames, divide_up(frames, GROUP_PLANES / planes->channels));
    exact_job job = {planes, first, end, group_frames * planes->channels,
                     .across = divide_up(planes->shape.width, TILE_WIDTH)};
    job.tiles = job.across * divide_up(planes->shape.height, TILE_HEIGHT);
    job.streams = job.tiles * divide_up(frames, group_frames);
    job.block_streams = BLOCK_PLANES / job.group_planes;
    return job;
}

/* One stream's share, and the memory that it works in. */
typedef struct {
    size_t first, end; /* planes */
    tile_samples frame;
    plane_history history;
} stream_share;

static stream_share open_share(carver *block, const exact_job *job, size_t stream)
{
    plane_shape shape = job->planes->shape;
    tile_area tile = {.left = stream % job->across * TILE_WIDTH,
                      .top = stream % job->tiles / job->across * TILE_HEIGHT};
    tile.width = min_size(TILE_WIDTH, shape.width - tile.left);
    tile.height = min_size(TILE_HEIGHT, shape.height - tile.top);
    size_t first = stream / job->tiles * job->group_planes;
    tile_samples frame = {.pixels = tile.width * tile.height, .channels = job->planes->channels};
    frame.samples = carve(block, frame.pixels * frame.channels, sizeof *frame.samples);
    return (stream_share){first, min_size(first + job->group_planes, shape.count), frame,
                          history_open(block, tile, job->group_planes)};
}

static void move_frame(const exact_job *job, const stream_share *share, size_t first_plane)
{
    tile_area tile = share->history.tile;
    for (size_t c = 0, plane = first_plane; c < share->frame.channels; c++, plane++)
        for (size_t y = 0; plane >= job->first && plane < job->end && y < tile.height; y++)
            job->planes->move(job->planes->argument,
                              (sample_run){plane, tile.top + y, tile.left, tile.width},
                              share->frame.samples + c * share->frame.pixels + y * tile.width);
}

/* What the stream has grown by, were each context's symbols coded ideally. It is never less. */
static size_t bytes_since(const stream_writer *stream, const stream_writer *before)
{
    uint32_t counts[CONTEXTS][SYMBOLS] = {0};
    const uint16_t *tokens = (const uint16_t *)stream->tokens.data;
    for (size_t i = before->tokens.size / 2; i < stream->tokens.size / 2; i++)
        counts[tokens[i] / SYMBOLS][tokens[i] % SYMBOLS]++;
    float bits = 0;
    for (size_t context = 0; context < CONTEXTS; context++) {
        float total = 0;
        for (size_t symbol = 0; symbol < SYMBOLS; symbol++) {
            float count = (float)counts[context][symbol];
            bits -= count > 0 ? count * log2f(count) : 0;
            total += count;
        }
        bits += total > 0 ? total * log2f(total) : 0;
    }
    return (size_t)(fmaxf(bits, 0) / 8) + stream->plain.size - before->plain.size;
}

static void write_list(stream_writer *stream, const stream_writer *before, const byte_buffer *list)
{
    stream->tokens.size = before->tokens.size;
    stream->plain.size = before->plain.size;
    stream->bits = before->bits;
    write_unsigned(&stream->bits, list->size);
    bits_flush(&stream->bits);
    buffer_append(&stream->plain, list->data, list->size);
}

/* Predicts each frame, and then puts a list in its place if that is smaller. */
static svdimg_status write_stream(void *argument, size_t index, stream_writer *stream,
                                  void *scratch)
{
    exact_job *job = argument;
    stream_share share = open_share(CARVER(scratch), job, job->block_start + index);
    tile_samples frame = share.frame;
    for (size_t plane = share.first; plane < share.end; plane += frame.channels) {
        move_frame(job, &share, plane);
        bool try_list = share.history.count == 0; /* no frame has yet been better predicted */
        stream_writer before = *stream;
        write_unsigned(&stream->bits, 0);
        for (size_t c = 0; c < frame.channels; c++)
            SIMD_CALL(write_predicted)(stream, &share.history, frame.samples + c * frame.pixels);
        if (stream->tokens.failed || stream->plain.failed)
            return SVDIMG_OUT_OF_MEMORY;
        size_t bytes = bytes_since(stream, &before);
        byte_buffer list = {0};
        if (try_list)
            listed_write(&list, frame, bytes);
        stream->plain.failed |= list.failed;
        if (list.size && !list.failed) {
            write_list(stream, &before, &list);
            bytes = list.size;
            share.history.count = 0;
        }
        buffer_free(&list);
        if (job->planes->most_bytes &&
            atomic_fetch_add(&job->least_bytes, bytes) + bytes > job->planes->most_bytes)
            return SVDIMG_UNREACHABLE;
    }
    return SVDIMG_OK;
}

static svdimg_status read_list(bit_reader *bits, size_t size, tile_samples frame)
{
    byte_reader bytes = reader_of(bits->data, bits->size);
    bits_finish(bits, &bytes);
    bits->position = round_up(bits->position, 8) + 8 * size;
    return listed_read(read_part(&bytes, size), frame);
}

static svdimg_status read_stream(void *argument, size_t index, stream_reader *stream, void *scratch)
{
    const exact_job *job = argument;
    stream_share share = open_share(&(carver){0}, job, job->block_start + index);
    stream->abandoned = share.end <= job->first || share.end > job->end;
    if (share.end <= job->first || share.first >= job->end)
        return SVDIMG_OK;
    share = open_share(CARVER(scratch), job, job->block_start + index);
    tile_samples frame = share.frame;
    for (size_t plane = share.first; plane < min_size(share.end, job->end);
         plane += frame.channels) {
        size_t list_bytes = read_unsigned(&stream->bits, MOST_LIST_BYTES);
        if (list_bytes) {
            TRY(read_list(&stream->bits, list_bytes, frame));
            share.history.count = 0;
        }
        for (size_t c = 0; !list_bytes && c < frame.channels; c++)
            SIMD_CALL(read_predicted)(stream, &share.history, frame.samples + c * frame.pixels);
        if (stream_failed(stream))
            return SVDIMG_DAMAGED;
        move_frame(job, &share, plane);
    }
    return SVDIMG_OK;
}

static size_t streams_in_block(const exact_job *job)
{
    return min_size(job->block_streams, job->streams - job->block_start);
}

svdimg_status exact_write(svdimg_context *context, byte_buffer *body, const exact_planes *planes)
{
    exact_job job = job_for(planes, 0, planes->shape.count);
    for (; job.block_start < job.streams; job.block_start += job.block_streams)
        TRY(block_write(context, body, streams_in_block(&job), CARVED_BYTES(open_share, &job, 0),
                        write_stream, &job));
    return SVDIMG_OK;
}

svdimg_status exact_read(svdimg_context *context, byte_reader *body, const exact_planes *planes,
                         size_t first, size_t end)
{
    exact_job job = job_for(planes, first, end);
    for (; job.block_start < job.streams; job.block_start += job.block_streams)
        TRY(block_read(context, body, streams_in_block(&job), CARVED_BYTES(open_share, &job, 0),
                       read_stream, &job));
    return SVDIMG_OK;
}
