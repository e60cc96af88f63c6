package middleware

import (
	"reflect"
	"strings"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/schema"
)

// returnsMessages reads the setting that langchaingo's memories share by name only.
func returnsMessages(m schema.Memory) bool {
	value := reflect.Indirect(reflect.ValueOf(m))
	if value.Kind() != reflect.Struct {
		return false
	}
	field := value.FieldByName("ReturnMessages")
	return field.Kind() == reflect.Bool && field.Bool()
}

var (
	chainType  = reflect.TypeFor[chains.Chain]()
	memoryType = reflect.TypeFor[schema.Memory]()
	simpleType = reflect.TypeFor[memory.Simple]()
)

// nestedMemory returns the type of a langchaingo memory that a chain within a
// chain holds, or nil. A view cannot replace it, and no interface reveals it.
func nestedMemory(value reflect.Value, depth int) reflect.Type {
	const maxDepth = 8
	value = concrete(value)
	if depth > maxDepth || value.Kind() != reflect.Struct || value.Type() == reflect.TypeFor[Bot]() {
		return nil
	}
	for i := range value.NumField() {
		var inner []reflect.Value
		switch field := value.Field(i); {
		case field.Type() == memoryType:
			if m := concrete(field); depth > 0 && m.IsValid() && m.Type() != simpleType && strings.HasPrefix(m.Type().PkgPath(), simpleType.PkgPath()) {
				return m.Type()
			}
		case value.Type().Field(i).Anonymous && field.Type().Implements(chainType):
			if shared := nestedMemory(field, depth); shared != nil { // the same chain, decorated
				return shared
			}
		case field.Type().Implements(chainType):
			inner = append(inner, field)
		case field.Kind() == reflect.Slice && field.Type().Elem().Implements(chainType):
			for _, member := range field.Seq2() {
				inner = append(inner, member)
			}
		}
		for _, chain := range inner {
			if shared := nestedMemory(chain, depth+1); shared != nil {
				return shared
			}
		}
	}
	return nil
}

func concrete(value reflect.Value) reflect.Value {
	for value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	return value
}
