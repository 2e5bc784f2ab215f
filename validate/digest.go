package validate

import (
	"math/rand/v2"

	"github.com/dchest/siphash"

	"github.com/aicl-go/aicl/vocab"
)

// A digest stands for a text or a vocab.Key of any length, in one log.
type digest [2]uint64

// A digester makes digests under a secret of its own, so no sender can make two keys collide.
type digester struct {
	secret [2]uint64
	buffer []byte
}

func newDigester() digester {
	return digester{secret: [2]uint64{rand.Uint64(), rand.Uint64()}} // the runtime's ChaCha8, as for Go's own maps
}

func (d *digester) digestOf(key vocab.Key) digest { return d.digestOfBytes(append(d.buffer, key...)) }

// digestOfBytes takes data, which is best appended to d.buffer, for its next buffer.
func (d *digester) digestOfBytes(data []byte) (sum digest) {
	const largestKept = 512
	if sum[0], sum[1] = siphash.Hash128(d.secret[0], d.secret[1], data); cap(data) <= largestKept {
		d.buffer = data[:0]
	}
	return sum
}
