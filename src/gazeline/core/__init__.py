"""What every other package needs: errors, arrays, pictures, files, tables and pages."""
