package otel_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms/openai"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/parley-dst/parley/adapters/otel"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/llmextract"
	"github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/state"
)

const turnSpan = "invoke_workflow parley"

// Everything private in these tests holds the word "secret".
var hello = state.Message{Room: "friends", ID: "m1", Speaker: "secret-id", Name: "secret name", Text: "thai for 300, secret"}

// rig is a tracker that reports to the SDK's in-memory exporters.
type rig struct {
	*otel.Telemetry
	t       *testing.T
	tracker *middleware.Tracker
	tracer  trace.Tracer
	spans   *tracetest.InMemoryExporter
	reader  *sdkmetric.ManualReader
	log     bytes.Buffer
}

func newRig(t *testing.T, config otel.Config, extractor middleware.Extractor, tracking middleware.Config) *rig {
	r := &rig{t: t, spans: tracetest.NewInMemoryExporter(), reader: sdkmetric.NewManualReader()}
	config.TracerProvider = sdktrace.NewTracerProvider(sdktrace.WithSyncer(r.spans))
	config.MeterProvider = sdkmetric.NewMeterProvider(sdkmetric.WithReader(r.reader))
	r.tracer = config.TracerProvider.Tracer("app")
	schema, err := state.Starter("outing")
	require.NoError(t, err)
	r.Telemetry, err = otel.New(config)
	require.NoError(t, err)
	tracking.OnRead, tracking.Logger = r.OnRead, slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	r.tracker, err = middleware.New(schema, extractor, tracking)
	require.NoError(t, err)
	return r
}

// answer runs one turn, and then waits for the tracker's work to end.
func (r *rig) answer(ctx context.Context, chain *middlewaretest.Chain, plugins ...middleware.Plugin) error {
	_, err := r.tracker.Wrap(chain, append([]middleware.Plugin{r.Plugin}, plugins...)...).Answer(ctx, hello)
	require.NoError(r.t, r.tracker.Close(r.t.Context()))
	return err
}

func (r *rig) span(name string) (tracetest.SpanStub, map[string]any) {
	for _, span := range r.spans.GetSpans() {
		if span.Name == name {
			attributes := map[string]any{}
			for _, a := range span.Attributes {
				attributes[string(a.Key)] = a.Value.AsInterface()
			}
			return span, attributes
		}
	}
	require.FailNow(r.t, "no span named "+name)
	return tracetest.SpanStub{}, nil
}

// metrics gives each series a number: its sum, or for a duration how often it was measured.
func (r *rig) metrics() map[string]int64 {
	var collected metricdata.ResourceMetrics
	require.NoError(r.t, r.reader.Collect(r.t.Context(), &collected))
	series := map[string]int64{}
	for _, m := range collected.ScopeMetrics[0].Metrics {
		note := func(attributes attribute.Set, n int64) {
			series[m.Name+"{"+attributes.Encoded(attribute.DefaultEncoder())+"}"] = n
		}
		switch data := m.Data.(type) {
		case metricdata.Sum[int64]:
			for _, point := range data.DataPoints {
				note(point.Attributes, point.Value)
			}
		case metricdata.Histogram[int64]:
			for _, point := range data.DataPoints {
				assert.Equal(r.t, []float64{1, 4, 16}, point.Bounds[:3])
				note(point.Attributes, point.Sum)
			}
		case metricdata.Histogram[float64]:
			for _, point := range data.DataPoints {
				assert.Equal(r.t, "s", m.Unit)
				assert.Equal(r.t, []float64{0.01, 0.02, 0.04}, point.Bounds[:3])
				note(point.Attributes, int64(point.Count))
			}
		}
	}
	return series
}

// exported returns all that left through spans and metrics.
func (r *rig) exported() string {
	data, err := json.Marshal([]any{r.spans.GetSpans(), r.metrics()})
	require.NoError(r.t, err)
	return string(data)
}

func TestATurnReadThroughTheOpenAIClient(t *testing.T) {
	const reply = `<T1><sum>a secret wish</sum><new>restaurant.find</new>` +
		`<want slot="restaurant.cuisine" q="thai">thai</want><want slot="restaurant.people" q="secret">300</want></T1>`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"choices":[{"message":{"role":"assistant","content":%q},"finish_reason":"stop"}],
			"usage":{"prompt_tokens":1200,"completion_tokens":45,"prompt_tokens_details":{"cached_tokens":1024}}}`, reply)
	}))
	defer server.Close()
	model, err := openai.New(openai.WithBaseURL(server.URL), openai.WithToken("none"))
	require.NoError(t, err)
	r := newRig(t, otel.Config{Provider: "openai", Model: "mini"}, llmextract.New(model), middleware.Config{})

	ctx, request := r.tracer.Start(t.Context(), "request")
	var inner trace.SpanContext
	require.NoError(t, r.answer(ctx, &middlewaretest.Chain{Reply: "a secret reply"}, func(next middleware.Handler) middleware.Handler {
		return func(ctx context.Context, turn middleware.Turn) (middleware.Reply, error) {
			inner = trace.SpanContextFromContext(ctx)
			return next(ctx, turn)
		}
	}))

	turn, attributes := r.span(turnSpan)
	assert.Equal(t, map[string]any{
		"gen_ai.operation.name": "invoke_workflow", "gen_ai.workflow.name": "parley", "gen_ai.conversation.id": "friends",
		"parley.message.id": "m1", "parley.stale": false, "parley.domain": "restaurant", "parley.intent": "find", "parley.goal": "g1",
	}, attributes)
	assert.Equal(t, turn.SpanContext, inner, "the chain runs inside the turn's span")

	chat, attributes := r.span("chat mini")
	assert.Equal(t, map[string]any{
		"gen_ai.operation.name": "chat", "gen_ai.provider.name": "openai", "gen_ai.request.model": "mini", "gen_ai.conversation.id": "friends",
		"gen_ai.usage.input_tokens": int64(1200), "gen_ai.usage.output_tokens": int64(45), "gen_ai.usage.cache_read.input_tokens": int64(1024),
		"parley.read.batch": int64(1), "parley.read.messages": int64(1), "parley.read.rejections": int64(1), "parley.read.model_calls": int64(1),
	}, attributes)
	assert.Equal(t, trace.SpanKindClient, chat.SpanKind)
	assert.Equal(t, []trace.SpanContext{request.SpanContext(), turn.SpanContext}, []trace.SpanContext{turn.Parent, chat.Parent})

	const mini = "{gen_ai.operation.name=chat,gen_ai.provider.name=openai,gen_ai.request.model=mini"
	assert.Equal(t, map[string]int64{
		"gen_ai.client.operation.duration" + mini + "}":                   1,
		"gen_ai.client.token.usage" + mini + ",gen_ai.token.type=input}":  1200,
		"gen_ai.client.token.usage" + mini + ",gen_ai.token.type=output}": 45,
		"parley.read.cached_tokens" + mini + "}":                          1024,

		"parley.read.duration{}": 1, "parley.read.messages{}": 1, "parley.read.rejections{}": 1,
		"parley.turn.duration{}": 1, "parley.turn.stale{}": 0,
	}, r.metrics())
	assert.Contains(t, r.log.String(), "parley: extraction")
	assert.NotContains(t, r.exported()+r.log.String(), "secret")
}

func TestAnOutageMakesAStaleTurn(t *testing.T) {
	extractor := &middlewaretest.Extractor{}
	extractor.Fail(errors.New(`cannot take "secret"`))
	r := newRig(t, otel.Config{Provider: "openai"}, extractor, middleware.Config{})
	require.NoError(t, r.answer(t.Context(), &middlewaretest.Chain{Reply: "hi"}))

	turn, attributes := r.span(turnSpan)
	assert.Equal(t, true, attributes["parley.stale"])
	assert.Equal(t, codes.Unset, turn.Status.Code, "the bot still replied")
	chat, attributes := r.span("chat")
	assert.Equal(t, codes.Error, chat.Status.Code)
	assert.Equal(t, "unavailable", attributes["error.type"])

	metrics := r.metrics()
	assert.EqualValues(t, 1, metrics["parley.turn.stale{}"])
	assert.Positive(t, metrics["gen_ai.client.operation.duration{error.type=unavailable,gen_ai.operation.name=chat,gen_ai.provider.name=openai}"])
	assert.NotContains(t, r.exported(), "token", "unknown usage is not reported as zero")
	assert.NotContains(t, r.exported(), "secret")
}

func TestAFailedTurnIsReportedByKindAlone(t *testing.T) {
	for kind, cause := range map[string]error{"_OTHER": errors.New("no"), "timeout": context.DeadlineExceeded, "canceled": context.Canceled} {
		r := newRig(t, otel.Config{}, &middlewaretest.Extractor{}, middleware.Config{})
		require.ErrorIs(t, r.answer(t.Context(), &middlewaretest.Chain{Err: fmt.Errorf("secret: %w", cause)}), cause)
		turn, _ := r.span(turnSpan)
		assert.Equal(t, codes.Error, turn.Status.Code)
		assert.EqualValues(t, 1, r.metrics()["parley.turn.duration{error.type="+kind+"}"])
		assert.NotContains(t, r.exported(), "secret")
	}
}

func TestACancelledTurnIsNotStaleIfItWasRead(t *testing.T) {
	r := newRig(t, otel.Config{}, &middlewaretest.Extractor{}, middleware.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	require.Error(t, r.answer(ctx, &middlewaretest.Chain{}, func(middleware.Handler) middleware.Handler {
		return func(ctx context.Context, turn middleware.Turn) (middleware.Reply, error) {
			_, err := turn.State(ctx)
			cancel()
			return middleware.Reply{}, errors.Join(err, ctx.Err())
		}
	}))
	_, attributes := r.span(turnSpan)
	assert.Equal(t, false, attributes["parley.stale"])
}

func TestAPanicEndsTheSpanAndGoesOn(t *testing.T) {
	r := newRig(t, otel.Config{}, &middlewaretest.Extractor{}, middleware.Config{})
	handler := r.Plugin(func(context.Context, middleware.Turn) (middleware.Reply, error) { panic("secret") })
	assert.PanicsWithValue(t, "secret", func() { _, _ = handler(t.Context(), middleware.Turn{Message: hello}) })
	_, attributes := r.span(turnSpan)
	assert.Equal(t, "panic", attributes["error.type"])
	assert.NotContains(t, r.exported(), "secret")
}

func TestRecordText(t *testing.T) {
	extractor := &middlewaretest.Extractor{}
	extractor.Fail(errors.New("a secret cause"))
	r := newRig(t, otel.Config{RecordText: true}, extractor, middleware.Config{})
	require.NoError(t, r.answer(t.Context(), &middlewaretest.Chain{Reply: "Booked"}))

	_, attributes := r.span(turnSpan)
	assert.JSONEq(t, `[{"role":"user","parts":[{"type":"text","content":"thai for 300, secret"}]}]`, fmt.Sprint(attributes["gen_ai.input.messages"]))
	assert.JSONEq(t, `[{"role":"assistant","parts":[{"type":"text","content":"Booked"}],"finish_reason":"stop"}]`, fmt.Sprint(attributes["gen_ai.output.messages"]))
	read, _ := r.span("parley.read")
	assert.Contains(t, read.Status.Description, "a secret cause")
}

// gate is an extractor that waits until it is closed.
type gate chan struct{}

func (g gate) Extract(ctx context.Context, batch state.Batch) (middleware.Extraction, error) {
	<-g
	return (&middlewaretest.Extractor{}).Extract(ctx, batch)
}

func TestThePluginDoesNotWaitForAConcurrentExtraction(t *testing.T) {
	extractor := make(gate)
	r := newRig(t, otel.Config{}, extractor, middleware.Config{Concurrent: true, Timeout: time.Hour})
	handler := func(middleware.Handler) middleware.Handler {
		return func(context.Context, middleware.Turn) (middleware.Reply, error) {
			return middleware.Reply{Text: "hi"}, nil
		}
	}
	_, err := r.tracker.Wrap(&middlewaretest.Chain{}, r.Plugin, handler).Answer(t.Context(), hello)
	require.NoError(t, err)
	close(extractor)
	require.NoError(t, r.tracker.Close(t.Context()))
	_, attributes := r.span(turnSpan)
	assert.Equal(t, true, attributes["parley.stale"])
}

func TestWithoutAProviderAnExtractionIsNoModelCall(t *testing.T) {
	r := newRig(t, otel.Config{}, &middlewaretest.Extractor{}, middleware.Config{})
	start := time.Date(2027, time.March, 4, 18, 0, 0, 0, time.UTC)
	r.OnRead(t.Context(), middleware.ReadReport{Messages: 3, Read: 2, Start: start, Duration: time.Second, Usage: middleware.Usage{Input: 9}})

	read, _ := r.span("parley.read")
	assert.Equal(t, []time.Time{start, start.Add(time.Second)}, []time.Time{read.StartTime, read.EndTime})
	assert.Equal(t, map[string]int64{"parley.read.duration{}": 1, "parley.read.messages{}": 2, "parley.read.rejections{}": 0}, r.metrics())
}

func TestConfig(t *testing.T) {
	telemetry, err := otel.New(otel.Config{})
	require.NoError(t, err)
	assert.NotPanics(t, func() { telemetry.OnRead(t.Context(), middleware.ReadReport{}) }, "the global providers serve")
	_, err = otel.New(otel.Config{Model: "mini"})
	assert.ErrorContains(t, err, "needs Config.Provider")
}
