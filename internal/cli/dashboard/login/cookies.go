package login

import (
	"bytes"
	"compress/flate"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// largestCookie is the most that every browser keeps, of the name and the value together.
const largestCookie = 4096

var errTooLarge = errors.New("you are in more groups than a cookie can hold; have the identity provider send only those that RBAC names")

// jar seals values into cookies, which browsers can neither read nor change.
type jar struct {
	cipher cipher.AEAD
	secure bool
}

// newJar binds the key to the settings that give a session its meaning, so that changing one ends all sessions.
func newJar(o *Options, origin string) (jar, error) {
	meaning := fmt.Sprintf("%q", []string{origin, o.Issuer, o.ClientID, o.UserClaim, o.UserPrefix, o.GroupsClaim, o.GroupsPrefix})
	key, err := hkdf.Key(sha256.New, []byte(o.SessionKey), nil, meaning, 32)
	if err != nil {
		return jar{}, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return jar{}, err
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	return jar{sealer, strings.HasPrefix(origin, "https:")}, err
}

func (j jar) cookie(name string) *http.Cookie {
	if j.secure {
		name = "__Host-" + name // so that no sibling host can set it
	}
	return &http.Cookie{Name: name, Path: "/", Secure: j.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode}
}

// put seals the name in too, so that one cookie cannot pass for another.
func put[T Person | attempt](j jar, w http.ResponseWriter, name string, value T, life time.Duration) error {
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.BestCompression) // it fails only for an unknown level
	if err := errors.Join(json.NewEncoder(packer).Encode(value), packer.Close()); err != nil {
		return err
	}
	cookie := j.cookie(name)
	cookie.Value, cookie.MaxAge = base64.RawURLEncoding.EncodeToString(j.cipher.Seal(nil, nil, packed.Bytes(), []byte(name))), int(life.Seconds())
	if len(cookie.Name)+len(cookie.Value) >= largestCookie {
		return errTooLarge
	}
	http.SetCookie(w, cookie)
	return nil
}

func get[T Person | attempt](j jar, r *http.Request, name string) (value T, found bool) {
	cookie, err := r.Cookie(j.cookie(name).Name)
	if err != nil {
		return value, false
	}
	sealed, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	if err != nil {
		return value, false
	}
	packed, err := j.cipher.Open(nil, nil, sealed, []byte(name))
	found = err == nil && json.NewDecoder(flate.NewReader(bytes.NewReader(packed))).Decode(&value) == nil
	return value, found
}

func (j jar) remove(w http.ResponseWriter, name string) {
	cookie := j.cookie(name)
	cookie.MaxAge = -1
	http.SetCookie(w, cookie)
}
