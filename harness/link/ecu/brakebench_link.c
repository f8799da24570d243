/* Serves a controller to brakebench. See brakebench_link.h.
 *
 * A frame is a kind (1 byte), a session (4), a number (4), a payload, and the CRC-32 of all that (4).
 * Numbers are little-endian. On the wire it is stuffed by COBS, with a zero before and after it.
 *
 * MIT OR Apache-2.0.
 */
#include "brakebench_link.h"

#include "brakebench.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the link needs a little-endian processor"
#endif
#if BRAKEBENCH_LINK_SIGNALS > 128
#error "a frame holds at most 128 signals"
#endif
typedef char a_double_must_have_64_bits[sizeof(double) == 8 ? 1 : -1];

/* Other compilers need the controller to define it. */
#ifdef __GNUC__
#pragma weak brakebench_shutdown
#endif

enum { RESTART = 1, DESCRIBE, WRITE, START, STEP, STOP };
enum { ANSWER = 0x80, NO_SESSION = 0xfe, REFUSAL = 0xff };
enum { LINK_VERSION = 1, HEAD_BYTES = 9, CRC_BYTES = 4, WORD_BYTES = 4, PIECE_BYTES = 256 };

#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define PACKED(bytes) ((bytes) + ((bytes) + 31) / 32)
#define FRAMED(bytes) (HEAD_BYTES + (bytes) + CRC_BYTES)
#define STUFFED(bytes) ((bytes) + (bytes) / 254 + 1)

/* The controller may keep pointers to these. */
static brakebench_vehicle vehicle;
static double calibration[BRAKEBENCH_LINK_PARAMETERS];
static brakebench_table tables[BRAKEBENCH_LINK_TABLES];
static union { uint8_t bytes[BRAKEBENCH_LINK_NVM_BYTES]; double alignment; } nvm;
static brakebench_setup setup;
static double signals[BRAKEBENCH_LINK_SIGNALS];

static enum { FRESH, RUNNING, STOPPED } stage;
static const brakebench_description *description;
static int has_session;
static uint32_t session, last_number;

static uint8_t request[STUFFED(FRAMED(LARGER(PACKED(sizeof(brakebench_inputs)), 2 * WORD_BYTES + PIECE_BYTES)))];
static size_t arrived_bytes; /* one more than fit, if the frame is too long */
/* It stays, to be sent again if the bench repeats its request. */
static uint8_t answer[FRAMED(LARGER(PACKED(sizeof(brakebench_outputs)) + PACKED(sizeof signals), PIECE_BYTES))];
static size_t answer_bytes;
/* Of what is put into the answer, the first bytes are skipped, and those beyond the end dropped. */
static size_t skipped_bytes, answer_end;

/* ---- Bytes and frames ---- */

static void copy(void *to, const void *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}

static uint32_t word_at(const void *place)
{
    uint32_t word;
    copy(&word, place, WORD_BYTES);
    return word;
}

uint32_t brakebench_link_crc(uint32_t crc, const void *bytes, size_t count)
{
    static const uint32_t of_nibble[16] = {
        0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
        0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c, 0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
    };
    crc = ~crc;
    for (size_t i = 0; i < count; i++) {
        crc ^= ((const uint8_t *)bytes)[i];
        crc = crc >> 4 ^ of_nibble[crc & 15];
        crc = crc >> 4 ^ of_nibble[crc & 15];
    }
    return ~crc;
}

/* Undoes COBS in place. Returns the size, which is 0 if the bytes are garbled. */
static size_t unstuff(uint8_t *bytes, size_t count)
{
    size_t from = 0, size = 0;
    while (from < count) {
        size_t run = bytes[from++] - 1u;
        if (run > count - from)
            return 0;
        copy(bytes + size, bytes + from, run);
        from += run;
        size += run;
        if (run < 254 && from < count)
            bytes[size++] = 0;
    }
    return size;
}

/* `frame` has room for the CRC after its `count` bytes. */
static void send_frame(uint8_t *frame, size_t count)
{
    static uint8_t wire[1 + STUFFED(sizeof answer) + 1];
    uint32_t crc = brakebench_link_crc(0, frame, count);
    size_t code = 1, size = 2;
    copy(frame + count, &crc, CRC_BYTES);
    for (size_t i = 0; i < count + CRC_BYTES; i++) {
        if (frame[i] != 0)
            wire[size++] = frame[i];
        if (frame[i] == 0 || size - code == 255) {
            wire[code] = (uint8_t)(size - code);
            code = size++;
        }
    }
    wire[code] = (uint8_t)(size - code);
    wire[size++] = 0;
    brakebench_link_send(wire, size);
}

/* ---- Payloads ---- */

static void begin_payload(size_t offset, size_t most_bytes)
{
    skipped_bytes = offset;
    answer_bytes = HEAD_BYTES;
    answer_end = HEAD_BYTES + most_bytes;
}

static void put(const void *bytes, size_t count)
{
    size_t first = skipped_bytes < count ? skipped_bytes : count;
    skipped_bytes -= first;
    for (size_t i = first; i < count && answer_bytes < answer_end; i++)
        answer[answer_bytes++] = ((const uint8_t *)bytes)[i];
}

static void put_word(size_t value)
{
    uint32_t word = (uint32_t)value;
    put(&word, WORD_BYTES);
}

static void put_text(const char *text)
{
    while (text && *text)
        put(text++, 1);
}

static void put_terminated(const char *text)
{
    put_text(text);
    put("", 1);
}

/* A mask byte says which of the next eight words follow: those that differ from `defaults`, or
 * from zero if that is NULL. */
static void put_packed(const void *structure, const void *defaults, size_t count)
{
    size_t mask = 0;
    for (size_t i = 0; i < count / WORD_BYTES; i++) {
        uint32_t word = word_at((const uint8_t *)structure + i * WORD_BYTES);
        if (i % 8 == 0) {
            mask = answer_bytes;
            put("", 1);
        }
        if (word != (defaults ? word_at((const uint8_t *)defaults + i * WORD_BYTES) : 0)) {
            answer[mask] |= (uint8_t)(1u << i % 8);
            put_word(word);
        }
    }
}

/* The reverse, with zero for each default. Returns whether `packed` is exactly one structure. */
static int unpack(void *structure, size_t count, const uint8_t *packed, size_t size)
{
    size_t used = 0;
    unsigned mask = 0;
    for (size_t i = 0; i < count / WORD_BYTES; i++, mask >>= 1) {
        uint32_t word = 0;
        if (i % 8 == 0) {
            if (used == size)
                return 0;
            mask = packed[used++];
        }
        if (mask & 1) {
            if (size - used < WORD_BYTES)
                return 0;
            word = word_at(packed + used);
            used += WORD_BYTES;
        }
        copy((uint8_t *)structure + i * WORD_BYTES, &word, WORD_BYTES);
    }
    return used == size;
}

/* ---- Requests. Each returns NULL, or why it is refused. ---- */

static const char OUT_OF_TURN[] = "the ECU got a request out of turn, or of the wrong size";

static const char *restart(void)
{
    if (stage != FRESH)
        brakebench_link_restart();
    stage = FRESH;
    for (size_t i = 0; i < BRAKEBENCH_LINK_SIGNALS; i++)
        signals[i] = 0;
    put_word(LINK_VERSION);
    put_word(brakebench_link_build_id());
    return NULL;
}

static size_t x_count(const brakebench_table *table) { return table->x ? table->columns : 0; }
static size_t y_count(const brakebench_table *table) { return table->y ? table->rows : 0; }
static size_t value_count(const brakebench_table *table) { return table->columns * LARGER(table->rows, 1); }

/* Gives each table its part of `calibration`, after the single values. Returns whether all fit. */
static int place_tables(void)
{
    size_t used = description->parameter_count;
    for (size_t i = 0; i < description->table_count; i++) {
        brakebench_table *table = &tables[i];
        copy(table, &description->tables[i], sizeof *table);
        size_t y = used + x_count(table), values = y + y_count(table), end = values + value_count(table);
        if (end > BRAKEBENCH_LINK_PARAMETERS)
            return 0;
        table->x = table->x ? &calibration[used] : NULL;
        table->y = table->y ? &calibration[y] : NULL;
        table->values = &calibration[values];
        used = end;
    }
    return used <= BRAKEBENCH_LINK_PARAMETERS;
}

static const char *check_description(void)
{
    if (!description)
        description = brakebench_describe();
    if (!description)
        return "`brakebench_describe` returned NULL";
    if (!description->parameters != !description->parameter_count || !description->signals != !description->signal_count
        || !description->tables != !description->table_count)
        return "it has a list without a count, or a count without a list";
    if (description->table_count > BRAKEBENCH_LINK_TABLES)
        return "it has too many tables; raise BRAKEBENCH_LINK_TABLES";
    if (stage == FRESH && !place_tables())
        return "it has too many calibration values; raise BRAKEBENCH_LINK_PARAMETERS";
    if (description->signal_count > BRAKEBENCH_LINK_SIGNALS)
        return "it has too many signals; raise BRAKEBENCH_LINK_SIGNALS, up to 128";
    if (description->nvm_size > BRAKEBENCH_LINK_NVM_BYTES)
        return "its `nvm_size` is too large; raise BRAKEBENCH_LINK_NVM_BYTES";
    return NULL;
}

static const char *describe(const uint8_t *payload, size_t size)
{
    if (size != WORD_BYTES)
        return OUT_OF_TURN;
    begin_payload(word_at(payload), PIECE_BYTES);
    put_word(BRAKEBENCH_VERSION);
    put_word(sizeof(brakebench_vehicle));
    put_word(sizeof(brakebench_inputs));
    put_word(sizeof(brakebench_outputs));
    put_word(description->period_us);
    put_word(description->functions);
    put_word(description->commands);
    put_word(description->nvm_size);
    put_word(description->parameter_count);
    put_word(description->signal_count);
    put_word(description->table_count);
    put_terminated(description->name);
    for (size_t i = 0; i < description->parameter_count; i++) {
        const brakebench_parameter *parameter = &description->parameters[i];
        put(&parameter->initial, sizeof(double));
        put(&parameter->min, sizeof(double));
        put(&parameter->max, sizeof(double));
        put_terminated(parameter->name);
        put_terminated(parameter->description);
    }
    for (size_t i = 0; i < description->signal_count; i++)
        put_terminated(description->signals[i]);
    for (size_t i = 0; i < description->table_count; i++) {
        const brakebench_table *table = &description->tables[i];
        put_word(table->columns);
        put_word(table->rows);
        put_word(x_count(table));
        put_word(y_count(table));
        put(&table->min, sizeof(double));
        put(&table->max, sizeof(double));
        put_terminated(table->name);
        put_terminated(table->description);
        put(table->x, x_count(table) * sizeof(double));
        put(table->y, y_count(table) * sizeof(double));
        put(table->values, table->values ? value_count(table) * sizeof(double) : 0);
    }
    return NULL;
}

static const char *write_area(const uint8_t *payload, size_t size)
{
    static void *const areas[] = {&vehicle, calibration, nvm.bytes};
    static const size_t room[] = {sizeof vehicle, sizeof calibration, sizeof nvm.bytes};
    if (stage != FRESH || size < 2 * WORD_BYTES)
        return OUT_OF_TURN;
    uint32_t area = word_at(payload), offset = word_at(payload + WORD_BYTES);
    size -= 2 * WORD_BYTES;
    if (area >= BRAKEBENCH_COUNT(areas) || offset > room[area] || size > room[area] - offset)
        return OUT_OF_TURN;
    copy((uint8_t *)areas[area] + offset, payload + 2 * WORD_BYTES, size);
    return NULL;
}

static const char *start(const uint8_t *payload, size_t size)
{
    if (stage != FRESH || size != 3 * WORD_BYTES)
        return OUT_OF_TURN;
    setup.vehicle = &vehicle;
    setup.calibration = calibration;
    setup.tables = tables;
    setup.nvm = nvm.bytes;
    setup.teeth = word_at(payload);
    setup.abs_on = word_at(payload + WORD_BYTES) != 0;
    setup.esc_on = word_at(payload + 2 * WORD_BYTES) != 0;
    const char *complaint = brakebench_init(&setup);
    stage = complaint ? STOPPED : RUNNING;
    return complaint;
}

static const char *step(const uint8_t *payload, size_t size)
{
    static brakebench_inputs in;
    static brakebench_outputs passive, out;
    if (stage != RUNNING || !unpack(&in, sizeof in, payload, size))
        return OUT_OF_TURN;
    for (int i = 0; i < BRAKEBENCH_WHEELS; i++) {
        passive.inlet[i] = 1;
        passive.pressure_bar[i] = in.master_pressure_bar;
        passive.brake_torque_nm[i] = in.brake_request_nm[i];
    }
    passive.plunger_request_bar = in.master_pressure_bar;
    copy(&out, &passive, sizeof out);
    brakebench_step(&in, &out, signals);
    put_packed(&out, &passive, sizeof out);
    put_packed(signals, NULL, description->signal_count * sizeof(double));
    return NULL;
}

static const char *stop(const uint8_t *payload, size_t size)
{
    void (*shut_down)(void) = brakebench_shutdown;
    if (stage == FRESH || size != WORD_BYTES)
        return OUT_OF_TURN;
    if (stage == RUNNING && shut_down)
        shut_down();
    stage = STOPPED;
    begin_payload(word_at(payload), PIECE_BYTES);
    put(nvm.bytes, description->nvm_size);
    return NULL;
}

static const char *carry_out(uint8_t kind, const uint8_t *payload, size_t size)
{
    if (kind == RESTART)
        return restart();
    const char *flaw = check_description();
    if (flaw)
        return flaw;
    switch (kind) {
    case DESCRIBE: return describe(payload, size);
    case WRITE: return write_area(payload, size);
    case START: return start(payload, size);
    case STEP: return step(payload, size);
    case STOP: return stop(payload, size);
    default: return OUT_OF_TURN;
    }
}

/* Answers the `size` bytes of `request`, which lack their CRC. */
static void serve(size_t size)
{
    uint8_t kind = request[0];
    uint32_t number = word_at(request + 1 + WORD_BYTES);
    int is_ours = has_session && word_at(request + 1) == session;
    /* An echo, or a request that a later one has overtaken. */
    if (kind & ANSWER || (is_ours && number < last_number))
        return;
    if (!is_ours && kind != RESTART) {
        request[0] = NO_SESSION;
        send_frame(request, HEAD_BYTES);
        return;
    }
    if (!is_ours || number > last_number) {
        has_session = 1;
        session = word_at(request + 1);
        last_number = number;
        copy(answer, request, HEAD_BYTES);
        answer[0] |= ANSWER;
        begin_payload(0, sizeof answer - FRAMED(0));
        const char *refusal = carry_out(kind, request + HEAD_BYTES, size - HEAD_BYTES);
        if (refusal) {
            answer[0] = REFUSAL;
            begin_payload(0, PIECE_BYTES);
            put_text(refusal);
        }
    }
    send_frame(answer, answer_bytes);
}

void brakebench_link_receive(const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (bytes[i] == 0) {
            size_t size = arrived_bytes > sizeof request ? 0 : unstuff(request, arrived_bytes);
            arrived_bytes = 0;
            if (size < FRAMED(0))
                continue;
            size -= CRC_BYTES;
            if (brakebench_link_crc(0, request, size) == word_at(request + size))
                serve(size);
        } else if (arrived_bytes < sizeof request) {
            request[arrived_bytes++] = bytes[i];
        } else {
            arrived_bytes = sizeof request + 1;
        }
    }
}
