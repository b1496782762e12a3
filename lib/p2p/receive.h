/* The receiver's side of the protocols that send.h describes. */
#pragma once

#include "lib/p2p/queues.h"

/* Never waits, and may complete the request before it returns: with MPI_ERR_TRUNCATE if the message
 * is too long. */
void receive_start(struct transfer *receive);

/* Completes the request as cancelled, unless it is matched already. */
void receive_cancel(struct transfer *receive);

/* Fills `status`, which may be NULL, from a complete receive, and returns its outcome. */
int receive_report(const struct transfer *receive, MPI_Status *status);

void receive_on_short(struct peer *peer, const struct short_packet *packet);
void receive_on_offer(struct peer *peer, const struct short_packet *packet);
void receive_on_noted(struct peer *peer, const struct short_packet *packet);
void receive_on_piece(struct peer *peer, const struct piece_packet *packet);
void receive_on_cancel(const struct short_packet *packet);
void receive_on_written(const struct reply_body *reply);

bool arrival_is_cancelled(const struct arrival *arrival);

/* Copies the note that came with the message, if there was one. */
bool arrival_read_note(const struct arrival *arrival, struct note *note);

/* The oldest message that matches and was not cancelled, or NULL. */
struct arrival *arrival_peek(struct envelope pattern);

/* As arrival_peek(), and takes the message out of reach of other receives and of its sender. */
struct arrival *arrival_take(struct envelope pattern);

/* Starts a prepared receive on a taken message, and frees the arrival. */
void receive_start_on(struct transfer *receive, struct arrival *arrival);

void messages_predefine(void);
