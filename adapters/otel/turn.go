package otel

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/parley-dst/parley/middleware"
)

// lookUpTimeout keeps a stuck store from holding up a finished reply.
const lookUpTimeout = time.Second

var errPanic = errors.New("the handler panicked")

// Plugin reports each turn. It is a middleware.Plugin; list it first, so that
// its span covers the others. It never waits for an extraction.
func (t *Telemetry) Plugin(next middleware.Handler) middleware.Handler {
	return func(ctx context.Context, turn middleware.Turn) (reply middleware.Reply, err error) {
		start := time.Now()
		ctx, span := t.tracer.Start(ctx, "invoke_workflow parley", trace.WithAttributes(
			semconv.GenAIOperationNameInvokeWorkflow,
			semconv.GenAIWorkflowName("parley"),
			semconv.GenAIConversationID(turn.Message.Room),
			attribute.String("parley.message.id", turn.Message.ID),
		))
		err = errPanic // until next returns
		defer func() {
			t.turnDuration.Record(ctx, time.Since(start).Seconds(), metric.WithAttributes(t.outcome(span, err)...))
			t.recordState(ctx, span, turn)
			span.End()
		}()
		t.recordText(span, semconv.GenAIInputMessagesKey, message{Role: "user"}, turn.Message.Text)
		if reply, err = next(ctx, turn); err == nil {
			t.recordText(span, semconv.GenAIOutputMessagesKey, message{Role: "assistant", FinishReason: "stop"}, reply.Text)
		}
		return reply, err
	}
}

// recordState reports whether the turn's message was read, and as what. Checked
// labels are the schema's own words, never the speaker's.
func (t *Telemetry) recordState(ctx context.Context, span trace.Span, turn middleware.Turn) {
	// A turn that was cancelled is not stale for that.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookUpTimeout)
	defer cancel()
	stale := turn.Stale(ctx)
	span.SetAttributes(attribute.Bool("parley.stale", stale))
	if stale {
		t.staleTurns.Add(ctx, 1)
		return
	}
	t.staleTurns.Add(ctx, 0) // so that the series exists before the first outage
	if !span.IsRecording() {
		return
	}
	reading, _ := turn.Reading(ctx) // without a reading there are no labels
	for _, label := range []attribute.KeyValue{
		attribute.String("parley.domain", reading.Domain),
		attribute.String("parley.intent", reading.Intent),
		attribute.String("parley.goal", reading.Goal),
	} {
		if label.Value.AsString() != "" {
			span.SetAttributes(label)
		}
	}
}

// message is a message as the conventions' JSON schemas have it.
type message struct {
	Role         string              `json:"role"`
	Parts        []map[string]string `json:"parts"`
	FinishReason string              `json:"finish_reason,omitempty"`
}

func (t *Telemetry) recordText(span trace.Span, key attribute.Key, m message, text string) {
	if t.config.RecordText && span.IsRecording() {
		m.Parts = []map[string]string{{"type": "text", "content": text}}
		data, _ := json.Marshal([]message{m}) // strings always encode
		span.SetAttributes(key.String(string(data)))
	}
}
