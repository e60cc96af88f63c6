package store

import (
	"context"
	"slices"
	"sync"
)

// Memory is a Store that lives and dies with the process. It keeps every room
// until then, so a bot that runs for long wants a database instead.
type Memory struct {
	mu    sync.RWMutex
	rooms map[string]memoryRoom
	// names lists the rooms. Rooms sorts it on demand, which keeps Append cheap.
	names  []string
	sorted bool
}

// memoryRoom's zero value is an unknown room.
type memoryRoom struct {
	log        []Record
	position   map[string]int // of each key in log
	epoch      int64
	checkpoint []byte
}

var _ Store = (*Memory)(nil)

// NewMemory returns an empty in-memory store.
func NewMemory() *Memory {
	return &Memory{rooms: map[string]memoryRoom{}}
}

// Append implements [Store].
func (m *Memory) Append(ctx context.Context, room string, at *Head, records ...Record) (Head, error) {
	if err := ctx.Err(); err != nil {
		return Head{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.rooms[room]
	if at != nil && *at != r.head() {
		return Head{}, ErrConflict
	}
	if len(records) == 0 {
		return r.head(), nil
	}
	if !r.claimKeys(records) {
		return Head{}, ErrDuplicate
	}
	for _, record := range records {
		record.Seq = int64(len(r.log)) + 1
		r.log = append(r.log, record.clone())
	}
	m.put(room, r)
	return r.head(), nil
}

// Read implements [Store].
func (m *Memory) Read(ctx context.Context, room string, after int64, limit int) ([]Record, Head, error) {
	if err := ctx.Err(); err != nil {
		return nil, Head{}, err
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	r := m.rooms[room]
	var records []Record
	for i := max(after, 0); i < int64(len(r.log)) && len(records) < limit; i++ {
		if r.log[i].Data != nil {
			records = append(records, r.log[i].clone())
		}
	}
	return records, r.head(), nil
}

// Get implements [Store].
func (m *Memory) Get(ctx context.Context, room, key string) (Record, bool, error) {
	if err := ctx.Err(); err != nil {
		return Record{}, false, err
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	r := m.rooms[room]
	i, ok := r.position[key]
	if !ok {
		return Record{}, false, nil
	}
	return r.log[i].clone(), true, nil
}

// Rewrite implements [Store].
func (m *Memory) Rewrite(ctx context.Context, room string, at Head, records []Record, checkpoint []byte) (Head, error) {
	if err := ctx.Err(); err != nil {
		return Head{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.rooms[room]
	if at != r.head() {
		return Head{}, ErrConflict
	}
	for _, record := range records {
		if i, ok := r.position[record.Key]; ok {
			r.log[i].Data = cloneBytes(record.Data)
		}
	}
	r.checkpoint = cloneBytes(checkpoint)
	r.epoch++
	m.put(room, r)
	return r.head(), nil
}

// Checkpoint implements [Store].
func (m *Memory) Checkpoint(ctx context.Context, room string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	return cloneBytes(m.rooms[room].checkpoint), nil
}

// SaveCheckpoint implements [Store].
func (m *Memory) SaveCheckpoint(ctx context.Context, room string, epoch int64, checkpoint []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if r, ok := m.rooms[room]; ok && r.epoch == epoch {
		r.checkpoint = cloneBytes(checkpoint)
		m.put(room, r)
	}
	return nil
}

// Rooms implements [Store].
func (m *Memory) Rooms(ctx context.Context, after string, limit int) ([]string, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.sorted {
		slices.Sort(m.names)
		m.sorted = true
	}
	start, found := slices.BinarySearch(m.names, after)
	if found {
		start++
	}
	rest := m.names[start:]
	return slices.Clone(rest[:min(max(limit, 0), len(rest))]), nil
}

func (m *Memory) put(name string, r memoryRoom) {
	if _, known := m.rooms[name]; !known {
		m.names = append(m.names, name)
		m.sorted = false
	}
	m.rooms[name] = r
}

func (r *memoryRoom) head() Head {
	return Head{Seq: int64(len(r.log)), Epoch: r.epoch}
}

// claimKeys indexes records that are about to be appended: all of them or, if
// a key is taken, none.
func (r *memoryRoom) claimKeys(records []Record) bool {
	if r.position == nil {
		r.position = map[string]int{}
	}
	for i, record := range records {
		if _, taken := r.position[record.Key]; taken {
			for _, claimed := range records[:i] {
				delete(r.position, claimed.Key)
			}
			return false
		}
		r.position[record.Key] = len(r.log) + i
	}
	return true
}

func (r Record) clone() Record {
	r.Data = cloneBytes(r.Data)
	return r
}

// cloneBytes copies data, and returns nil if there is none.
func cloneBytes(data []byte) []byte {
	return append([]byte(nil), data...)
}
