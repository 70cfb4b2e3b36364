package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// pdfEngine is PDFium as WebAssembly, with bounded memory and no access to files.
// Compiling it takes seconds, so the result is kept in the user's cache folder.
var pdfEngine = sync.OnceValues(func() (pdfium.Pool, error) {
	runtime := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxPDFHeap >> 16).
		WithCloseOnContextDone(true)
	if dir, err := os.UserCacheDir(); err == nil {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(dir, "kith", "pdfium")); err == nil {
			runtime = runtime.WithCompilationCache(cache)
		}
	}
	return webassembly.Init(webassembly.Config{
		MaxTotal: 2, RuntimeConfig: runtime, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
})

// pdfMarks undoes PDFium's line ends and its marks for a hyphen at a line break.
var pdfMarks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x02", "", "\ufffe", "", "\x00", "")

func readPDF(ctx context.Context, f file, out emit) error {
	if f.Size() > maxDocument {
		return tooLarge("the document", maxDocument)
	}
	pages, err := pdfPages(ctx, f)
	if err != nil {
		return err
	}
	if strings.TrimSpace(strings.Join(pages, "")) == "" {
		return errors.New("the PDF has no text, as happens with a scan; run it through OCR (ocrmypdf, say) and import the result")
	}
	doc := newDocument(out, f.stem(), "page")
	for i, text := range pages {
		doc.block(text, i+1)
		if err := doc.flush(); err != nil {
			return err
		}
	}
	return nil
}

func pdfPages(ctx context.Context, f file) ([]string, error) {
	pool, err := pdfEngine()
	if err != nil {
		return nil, fmt.Errorf("starting the PDF reader: %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxPDFTime, fmt.Errorf("the PDF took more than %v to read; split it", maxPDFTime))
	defer cancel()
	engine, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting the PDF reader: %w", err)
	}
	spare := context.AfterFunc(ctx, func() { _ = engine.Kill() })
	pages, err := pageTexts(engine, f)
	if !spare() {
		return nil, context.Cause(ctx)
	}
	return pages, errors.Join(err, engine.Close())
}

func pageTexts(engine pdfium.Pdfium, f file) ([]string, error) {
	pdf, err := engine.OpenDocument(&requests.OpenDocument{FileReader: f, FileReaderSize: f.Size()})
	if errors.Is(err, pdferrors.ErrPassword) {
		return nil, errors.New("the PDF has a password; save a copy without one and import that")
	} else if err != nil {
		return nil, damagedPDF(err)
	}
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: pdf.Document})
	if err != nil {
		return nil, damagedPDF(err)
	}
	if count.PageCount > maxPages {
		return nil, fmt.Errorf("the PDF has more than the limit of %d pages; split it", maxPages)
	}
	var pages []string
	size := 0
	for i := range count.PageCount {
		page, err := engine.GetPageText(&requests.GetPageText{
			Page: requests.Page{ByIndex: &requests.PageByIndex{Document: pdf.Document, Index: i}},
		})
		if err != nil {
			return nil, fmt.Errorf("page %d: %w", i+1, damagedPDF(err))
		}
		if size += len(page.Text); size > maxText {
			return nil, tooLarge("the document's text", maxText)
		}
		pages = append(pages, pdfMarks.Replace(page.Text))
	}
	return pages, nil
}

func damagedPDF(err error) error {
	return fmt.Errorf("the PDF is damaged (%w); fetch or save it again", err)
}
