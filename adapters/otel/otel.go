// Package otel reports a tracker's work as OpenTelemetry spans and metrics,
// named as in version 1.41 of the GenAI semantic conventions.
//
//	telemetry, err := otel.New(otel.Config{Provider: "openai", Model: "gpt-4o-mini"})
//	tracker, err := middleware.New(schema, extractor, middleware.Config{OnRead: telemetry.OnRead})
//	bot := tracker.Wrap(chain, telemetry.Plugin)
//
// Unless Config.RecordText is set, it records nothing that anyone wrote and
// nobody's name or speaker ID.
package otel

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	global "go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/semconv/v1.41.0/genaiconv"
	"go.opentelemetry.io/otel/trace"

	"github.com/parley-dst/parley/middleware"
)

const scope = "github.com/parley-dst/parley/adapters/otel"

// The histogram buckets that the conventions advise.
var (
	secondBuckets = metric.WithExplicitBucketBoundaries(0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28, 2.56, 5.12, 10.24, 20.48, 40.96, 81.92)
	tokenBuckets  = metric.WithExplicitBucketBoundaries(1, 4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144, 1048576, 4194304, 16777216, 67108864)
)

// Config holds the options of a Telemetry. The zero Config works.
type Config struct {
	// TracerProvider and MeterProvider default to the global ones.
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
	// Provider, such as "openai" or "anthropic", and Model name the extractor's
	// model, which an llms.Model does not tell. With a Provider, extractions are
	// reported as GenAI chat operations. Leave it empty if there is no model, or
	// if the model's client reports its own calls.
	Provider, Model string
	// RecordText puts each turn's message and reply on its span, and the text of
	// errors, which may quote messages. Tracker.Forget cannot reach them there.
	RecordText bool
}

// Telemetry makes the spans and metrics. It is safe for concurrent use.
type Telemetry struct {
	config Config
	tracer trace.Tracer

	turnDuration, readDuration             metric.Float64Histogram
	staleTurns, messages, rejected, cached metric.Int64Counter

	chatDuration genaiconv.ClientOperationDuration
	chatTokens   genaiconv.ClientTokenUsage
}

// New creates the instruments. Pass the result's OnRead to middleware.Config,
// and its Plugin to Tracker.Wrap; either also works alone.
func New(config Config) (*Telemetry, error) {
	if config.Model != "" && config.Provider == "" {
		return nil, errors.New("otel: Config.Model needs Config.Provider")
	}
	tracers, meters := cmp.Or(config.TracerProvider, global.GetTracerProvider()), cmp.Or(config.MeterProvider, global.GetMeterProvider())
	meter := meters.Meter(scope, metric.WithSchemaURL(semconv.SchemaURL))

	var errs []error
	seconds := func(name, description string) metric.Float64Histogram {
		histogram, err := meter.Float64Histogram(name, metric.WithUnit("s"), metric.WithDescription(description), secondBuckets)
		errs = append(errs, err)
		return histogram
	}
	counter := func(name, unit, description string) metric.Int64Counter {
		counter, err := meter.Int64Counter(name, metric.WithUnit(unit), metric.WithDescription(description))
		errs = append(errs, err)
		return counter
	}
	chatDuration, durationErr := genaiconv.NewClientOperationDuration(meter, secondBuckets)
	chatTokens, tokensErr := genaiconv.NewClientTokenUsage(meter, tokenBuckets)
	t := &Telemetry{
		config: config, tracer: tracers.Tracer(scope, trace.WithSchemaURL(semconv.SchemaURL)),
		chatDuration: chatDuration, chatTokens: chatTokens,
		turnDuration: seconds("parley.turn.duration", "Time to answer a message."),
		staleTurns:   counter("parley.turn.stale", "{turn}", "Turns that ended with their message, or an earlier one, unread."),
		readDuration: seconds("parley.read.duration", "Time of one extraction."),
		messages:     counter("parley.read.messages", "{message}", "Messages that got a reading."),
		rejected:     counter("parley.read.rejections", "{rejection}", "Changes and labels that failed the checks."),
		cached:       counter("parley.read.cached_tokens", "{token}", "Input tokens that came from the provider's cache."),
	}
	if err := errors.Join(append(errs, durationErr, tokensErr)...); err != nil {
		return nil, fmt.Errorf("otel: create instruments: %w", err)
	}
	return t, nil
}

// outcome marks a span as failed if err is not nil, and returns the attributes that say how.
func (t *Telemetry) outcome(span trace.Span, err error) []attribute.KeyValue {
	if err == nil {
		return nil
	}
	description := ""
	if t.config.RecordText {
		description = err.Error()
	}
	kind := errorType(err)
	span.SetStatus(codes.Error, description)
	span.SetAttributes(kind)
	return []attribute.KeyValue{kind}
}

func errorType(err error) attribute.KeyValue {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return semconv.ErrorTypeKey.String("timeout")
	case errors.Is(err, context.Canceled):
		return semconv.ErrorTypeKey.String("canceled")
	case errors.Is(err, middleware.ErrUnavailable):
		return semconv.ErrorTypeKey.String("unavailable")
	case errors.Is(err, errPanic):
		return semconv.ErrorTypeKey.String("panic")
	default:
		return semconv.ErrorTypeOther
	}
}
